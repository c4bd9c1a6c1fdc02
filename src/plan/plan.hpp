#pragma once

#include <span>
#include <string>

#include "search/search.hpp"

/// The only place that decides whether ranks move.
namespace toporank {

/// Why ranks do or do not move.
enum class Reason {
  gains,
  scrambled,
  given,  ///< The placement was only scored.
  no_traffic,
  flat_machine,
  already_best,
  small_gain,
  may_be_slower,  ///< On some plausible network.
  guessed_gain,   ///< Only under switches that the machine may not have.
  unlike_ranks,   ///< A better order would break Constraints::classes,
  local_order,    ///< or Constraints::keeps_local_order.
};

struct Plan {
  Placement placement;  ///< Launch order, unless the reason is one of the first three.
  Score before;
  Score after;
  Reason reason = Reason::already_best;
  Goal goal = Goal::time;
  /// The share of the time or cost that the best placement found would save, used or not.
  double best_gain = 0;
  int moved = 0;
  std::string mapper = "none";
  double cpu_seconds = 0;   ///< Of all workers.
  double path_seconds = 0;  ///< CPU time along the longest path through them.
};

/// Searches, and decides. The result obeys the constraints, is never worse than launch order,
/// scrambling aside, and depends on the problem and the options alone.
Plan plan(const Problem& problem, const Options& options, Workers& workers);
Plan plan(const Problem& problem, const Options& options, Workers& workers, const Presets& presets);

/// Decides in the same way, but among the given placements.
Plan choose(const Problem& problem, const Options& options, std::span<const Placement> placements);

/// The figures of a placement, better or worse.
Plan evaluate(const Problem& problem, const Options& options, Placement placement);

}  // namespace toporank
