#pragma once

#include "launchers/launchers.hpp"

/// A script that the launcher starts in place of each rank. It binds the rank, shows it its GPUs,
/// and then becomes the program.
namespace toporank {

/// Adds nothing if there is nothing to set. `no_binding` tells the launcher to leave that to it.
void add_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                         std::string_view rank_variable, std::string_view no_binding);

/// The same for a launcher that tells only a process's place on its node. Throws unless that
/// place means the same on every node.
void add_local_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                               std::string_view local_rank_variable, std::string_view no_binding);

}  // namespace toporank
