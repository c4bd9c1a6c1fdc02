#pragma once

#include <filesystem>

#include "runtime/channel.hpp"
#include "runtime/locate.hpp"

/// A thread that samples the time in MPI, and now and then writes a snapshot of this rank's counts.
/// It makes no MPI call and takes no signal.
namespace toporank::monitor {

/// Collective. Only the root's `folder` is used; with an empty one there are no snapshots.
void start(const Channel& world, const PlaceOnNode& place, const std::filesystem::path& folder);

/// Once it is destroyed, no more is written.
struct StopOnExit {
  ~StopOnExit();
};

/// For a job that is ended at once: gives the other ranks a moment to write their first.
void await_first_snapshot();

}  // namespace toporank::monitor
