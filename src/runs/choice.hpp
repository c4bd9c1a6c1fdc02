#pragma once

#include <optional>
#include <span>

#include "formats/layout_file.hpp"
#include "model/options.hpp"
#include "model/problem.hpp"
#include "model/run_record.hpp"
#include "runs/world_order.hpp"
#include "search/task.hpp"

/// Whether to place a job, given the traffic of its last runs, newest first.
namespace toporank {

/// The runs that are fit to go by, newest first.
struct History {
  std::vector<RunRecord> runs;
  std::vector<Traffic> traffic;  ///< Of each, or else what the user has given.

  /// A partial run is not fit if it has sent nothing or is less than half as long as another: it
  /// may have failed early, or have only just begun.
  static History of(std::vector<RunRecord> recent);
};

/// Why the placement must not be used, or nothing if it may be. It is planned on one run, and must
/// prove itself on all: one that was fitted to the sum of random runs would gain on each.
std::optional<std::string> objection_to(const PlacementFile& placement,
                                        std::span<const Traffic> runs, const Options& options);

/// The same, and also if the runs show that more would cross the network. The search takes MPI's
/// collectives to send alike in any order, which they do not.
std::optional<std::string> objection_to(const PlacementFile& placement, const History& history,
                                        const Options& options);

/// If so, planning again would give the same answer.
bool has_same_traffic(const PlacementFile& placement, const Traffic& traffic);

/// Plans for the newest run, but keeps the cached order as long as that does well enough. `basis`
/// begins a reason that lies in the traffic.
PlacementFile replan(const std::optional<PlacementFile>& cached, std::span<const Traffic> runs,
                     RankLayout layout, const Constraints& constraints, const Options& options,
                     Workers& workers, std::string_view basis = "");

/// The `nth` random order for `toporank verify --place`.
PlacementFile scrambled_order(RankLayout layout, const Constraints& constraints,
                              const Options& options, int nth);

/// A few numbers that are close for two traffics only if those are nearly in proportion.
std::vector<double> sketch_of(const Traffic& traffic);

}  // namespace toporank
