#pragma once

#include <string>

#include "runs/placer.hpp"

namespace toporank {

/// How a run has ended.
struct Conclusion {
  std::string line;                  ///< What was done, or why nothing was.
  std::filesystem::path run_file{};  ///< Or only its name, if it could not be written.
  /// There is no more to say than that, so the command that awaits the job can say more.
  bool is_only_learnt = false;
};

/// Keeps the run in the job's folder, if it has one, and holds the job in launch order if placing
/// has done it no good. `mpi_library` is what MPI_Get_library_version() says.
Conclusion conclude(const RunRecord& run, const WorldDecision& decision,
                    std::optional<JobFolder> folder, const std::filesystem::path& snapshots,
                    const Options& options, std::string_view mpi_library);

/// "81.9 kB among 8 ranks".
std::string size_of_run(const RunRecord& run);

/// What moving each rank from its node `before` to its node `after` does to the run's traffic, as
/// "off-node traffic 80 kB -> 20 kB, 60 kB saved (75%)".
std::string effect_on(const RunRecord& run, std::span<const int> before,
                      std::span<const int> after);

}  // namespace toporank
