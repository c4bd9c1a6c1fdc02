#pragma once

#include <span>
#include <string>
#include <vector>

#include "runs/workload.hpp"

/// What a recorded run says about whether placing is worth it.
namespace toporank {

/// As shares of the wall time.
struct TimeShares {
  double in_mpi = 0;     ///< The mean over the ranks.
  double most_gain = 0;  ///< That of the rank that computes longest.

  static TimeShares of(const RunRecord& run);
};

/// Its length, its share in MPI, and the most that placing can gain.
std::string describe_time(const RunRecord& run);

/// Sentences for the user, about a stored run; none for other traffic. `speedup` is the exchange's,
/// if the ranks go from the nodes `before` to the nodes `after`.
std::vector<std::string> diagnose(const Workload& workload, double speedup = 1,
                                  std::span<const int> before = {},
                                  std::span<const int> after = {});

}  // namespace toporank
