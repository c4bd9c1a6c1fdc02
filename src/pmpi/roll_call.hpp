#pragma once

#include "runtime/agreement.hpp"

namespace toporank {

/// Collective, and the drop-in's first. It merges the ranks' ballots. A rank without the drop-in
/// never answers, and MPI cannot take back a collective, so in the end it stops the job with the
/// cause. A rank that is only late gets ten minutes.
void roll_call(const Channel& world, Ballot& ballot, bool is_verbose);

}  // namespace toporank
