#pragma once

#include <chrono>

#include "pmpi/world/start_conditions.hpp"
#include "runtime/agreement.hpp"

namespace toporank {

/// Collective, and the drop-in's first. It merges the ranks' ballots and their small `names`. A
/// rank without the drop-in never answers, and MPI cannot take back a collective, so then it ends
/// the job with the cause. How long it waits grows with the job, and with the time that MPI_Init
/// has taken.
void roll_call(const Channel& world, Ballot& ballot, NameFilter& names,
               std::chrono::nanoseconds init_time);

}  // namespace toporank
