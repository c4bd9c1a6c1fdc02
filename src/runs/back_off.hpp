#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/run_record.hpp"
#include "runs/job_folder.hpp"

/// When placing has done a job no good, it is held in launch order until the user says otherwise.
namespace toporank {

/// What a placed run has measured, beside like runs in launch order.
struct Setback {
  Hold hold;
  /// Seconds if it was slower; bytes between nodes if the traffic follows the nodes.
  double placed;
  double in_launch_order;
};

/// Those that setback_of() can use for a run that was launched on these nodes. Rank 0 holds them
/// while the job runs, and once the job's last runs were all placed there are none.
std::vector<RunRecord> runs_to_compare(std::vector<RunRecord> earlier,
                                       const std::vector<int>& launch_nodes);

/// `earlier` are the job's runs before this one, newest first.
std::optional<Setback> setback_of(const RunRecord& placed, std::span<const RunRecord> earlier);

/// Whether the last two runs were placed and then ended from outside, each after it had taken far
/// longer than a whole run in launch order, and done no more work. So ends a job that hangs.
bool has_overrun_twice(std::span<const RunRecord> runs);

/// Whether this run in launch order is as slow as the last placed one, for which the machine and
/// not the order was then to blame.
bool clears_placing(const RunRecord& plain, std::span<const RunRecord> earlier);

/// Whether the program has asked MPI for its nodes, and then only their first ranks have talked.
/// In another order, other ranks would send the same bytes between the same nodes.
bool only_leaders_talk(const RunRecord& run);

/// For the closing line: why the job keeps launch order, and how to try again.
std::string reason_for(Hold hold, const JobFolder& job);
std::string how_to_retry(const JobFolder& job);

}  // namespace toporank
