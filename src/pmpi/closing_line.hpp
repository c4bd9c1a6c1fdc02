#pragma once

#include <string>

#include "pmpi/world/placer.hpp"

namespace toporank {

/// Keeps the run's traffic in the job's folder, if it has one, and returns the line that ends the
/// run: what was done, or why nothing was.
std::string learn_and_sum_up(const WorldDecision& decision, const RunRecord& run,
                             const std::filesystem::path& snapshots, const Options& options);

}  // namespace toporank
