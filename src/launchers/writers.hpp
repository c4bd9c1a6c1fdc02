#pragma once

#include "launchers/launchers.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

/// The launchers' writers, each in a file of its own, and what they share.
namespace toporank {

LaunchFiles write_cray(const LaunchRequest& request);
LaunchFiles write_flux(const LaunchRequest& request);
LaunchFiles write_intel(const LaunchRequest& request);
LaunchFiles write_openmpi(const LaunchRequest& request);
LaunchFiles write_slurm(const LaunchRequest& request);

const std::string& host_of(const RankLayout& layout, size_t rank);
std::string host_on_each_line(const RankLayout& layout);

/// For launchers whose one CPU list serves all nodes: each rank binds itself, if it has CPUs.
void add_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                         std::string_view rank_variable, std::string_view no_binding);

}  // namespace toporank
