#include "plan/explain.hpp"

namespace toporank {

std::string gain_clause(Goal goal, double gain) {
  return goal == Goal::time
             ? fmt::format("the exchange is predicted to run {:.2f} times as fast", 1 / (1 - gain))
             : fmt::format("traffic x distance falls by {:.1f}%", 100 * gain);
}

std::string reason_clause(const Plan& plan) {
  switch (plan.reason) {
    case Reason::gains:
    case Reason::given: return gain_clause(plan.goal, plan.best_gain);
    case Reason::scrambled: return "mode=scramble permutes at random";
    case Reason::no_traffic: return "the graph has no traffic between ranks";
    case Reason::flat_machine: return "all ranks are equally far apart, so no order is better";
    case Reason::already_best: return "launch order is already best";
    case Reason::small_gain:
      return fmt::format("the {} would fall by only {:.2f}%, less than min_gain",
                         plan.goal == Goal::time ? "predicted time" : "sum of traffic x distance",
                         100 * plan.best_gain);
    case Reason::may_be_slower:
      return fmt::format(
          "an order that could be {:.2f} times as fast would be slower on some plausible "
          "network; the options switches and taper say which one this is",
          1 / (1 - plan.best_gain));
    case Reason::guessed_gain:
      return "another order could gain only under tapered switches, and none are known; the option "
             "switches names them";
    case Reason::unlike_ranks: return "a better order would swap ranks that were not started alike";
    case Reason::local_order:
      return "a better order would change local ranks, by which the program may choose a GPU";
  }
  return {};
}

}  // namespace toporank
