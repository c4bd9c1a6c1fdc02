#pragma once

#include <string>

#include "model/objective.hpp"
#include "model/options.hpp"
#include "model/problem.hpp"
#include "search/task.hpp"

namespace toporank {

enum class Verdict {
  moved,
  no_traffic,
  flat_machine,
  already_best,
  may_be_slower,
  small_gain,
  scrambled
};

struct Plan {
  Placement placement;  ///< Launch order, unless the verdict is `moved` or `scrambled`.
  Score before;
  Score after;
  Verdict verdict = Verdict::already_best;
  Goal goal = Goal::time;
  /// The share of the time or cost that the best placement found would save.
  double best_gain = 0;
  int moved = 0;
  std::string mapper = "none";
  double cpu_seconds = 0;   ///< Of all workers.
  double path_seconds = 0;  ///< CPU time along the longest path through them.

  /// Why ranks did or did not move, as a clause.
  std::string reason() const;
};

/// A gain in the objective, as a clause.
std::string gain_clause(Goal goal, double gain);

/// Runs the mappers and refiners, then validates, scores and decides. The result is never worse
/// than launch order, scrambling aside, and depends on the problem and the options alone.
Plan plan(const Problem& problem, const Options& options, Workers& workers);

}  // namespace toporank
