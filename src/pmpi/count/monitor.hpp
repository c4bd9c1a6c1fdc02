#pragma once

#include <filesystem>

#include "runtime/locate.hpp"

/// A thread that samples the time in MPI, and now and then writes a snapshot of this rank's counts.
/// It makes no MPI call and takes no signal.
namespace toporank::monitor {

/// With an empty `folder` there are no snapshots.
void start(int ranks, const PlaceOnNode& place, const std::filesystem::path& folder);

/// Once it is destroyed, no more is written.
struct StopOnExit {
  ~StopOnExit();
};

/// For a job that is ended at once: gives the other ranks a moment to write their first.
int abort_after_snapshot(int (*next)(MPI_Comm, int), MPI_Comm comm, int code);

}  // namespace toporank::monitor
