#pragma once

#include <cstdint>
#include <string>

#include "model/binding.hpp"
#include "runs/started_alike.hpp"

namespace toporank {

/// All through which a wrapper script can treat this rank unlike others. Must be called before
/// MPI_Init, which opens files and sets variables. `command` is a digest.
StartConditions observe_start(std::uint64_t command);

/// How many GPUs the vendors' variables let this process see; negative if none is set.
int gpus_named_in_environment();

/// Changes with this rank's CPUs, and its node's GPUs and switches, and needs no hwloc. With the
/// option `switches`, the names of the hosts matter.
std::uint64_t place_digest(const NodeIdentity& node, const std::string& switches);

}  // namespace toporank
