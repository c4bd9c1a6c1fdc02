#include "plan/plan.hpp"

#include "mappers/multisection.hpp"
#include "model/random.hpp"
#include "plan/renumbered.hpp"
#include "search/refiners.hpp"

namespace toporank {
namespace {

using Finish = Proposal::Finish;

/// Sattolo's shuffle: one cycle, so that every vertex but the first is sure to move.
Placement scrambled(Placement placement, std::uint64_t seed) {
  Random random(seed);
  for (Vertex v = placement.size() - 1; v > 1; --v) placement.swap(v, 1 + random.below(v - 1));
  return placement;
}

bool all_slots_alike(const Machine& machine) {
  const int count = machine.slot_count();
  return std::all_of(machine.levels().begin(), machine.levels().end(), [&](const Level& level) {
    return level.group_count() == 1 || level.group_count() == count;
  });
}

void check_constraints(const Problem& problem, const Placement& placement) {
  const Level& nodes = problem.machine.nodes();
  bool valid = placement.size() == problem.launch.size() &&
               (!problem.pin_first || placement.slot_of(0) == problem.launch.slot_of(0));
  for (Vertex v = 0; valid && problem.keep_nodes && v < placement.size(); ++v) {
    valid = nodes.group(placement.slot_of(v)) == nodes.group(problem.launch.slot_of(v));
  }
  if (!valid) fail(Fault::internal, "a mapper moved a rank that must stay");
}

/// A placement on its way through the refiners.
struct Candidate {
  Placement placement;
  Score score;
  int moved = 0;
  std::string_view mapper = "none";
  Finish finish = Finish::searched;
};

class Planner {
 public:
  Planner(const Objective& objective, Workers& workers)
      : objective_(objective),
        workers_(workers),
        launch_{objective.problem().launch, objective.launch()},
        best_(launch_) {}

  /// The best speed-up that was refused, since it is a loss on some network.
  double refused_speedup() const { return refused_speedup_; }

  Candidate best() {
    const std::vector<Proposal> proposals = propose(objective_, workers_);
    if (!objective_.is_time()) {
      lower_cost(proposals);
    } else if (proposals.front().finish == Finish::optimal) {
      offer(aligned(proposals.front(), proposals.front().placements.front()));
    } else {
      lower_time(proposals);
    }
    return std::move(best_);
  }

 private:
  Candidate with(Candidate candidate, Placement placement) const {
    if (placement == candidate.placement) return candidate;
    candidate.score = objective_.quick_score(placement);
    candidate.moved = placement.moved_from(launch_.placement);
    candidate.placement = std::move(placement);
    return candidate;
  }

  Candidate refined(Candidate candidate, std::initializer_list<Refiner> refiners) const {
    Placement placement = candidate.placement;
    for (const Refiner refiner : refiners) placement = refiner(objective_, placement, workers_);
    return with(std::move(candidate), std::move(placement));
  }

  /// The exhaustive search has counted moves exactly, which aligning only estimates.
  Candidate aligned(const Proposal& proposal, const Placement& placement) const {
    return with(
        {{}, {}, 0, name_of(proposal.mapper), proposal.finish},
        proposal.finish == Finish::optimal ? placement : align(objective_, placement, workers_));
  }

  void offer(const Candidate& candidate) {
    if (objective_.is_time() && objective_.gain(candidate.score) < 0)
      refused_speedup_ = std::max(refused_speedup_, candidate.score.speedup);
    if (objective_.gain(candidate.score) <= 0 || objective_.is_better(best_.score, candidate.score))
      return;
    if (objective_.is_better(candidate.score, best_.score) || candidate.moved < best_.moved)
      best_ = candidate;
  }

  void lower_cost(const std::vector<Proposal>& proposals) {
    for (const Proposal& proposal : proposals) {
      for (const Placement& placement : proposal.placements) offer(aligned(proposal, placement));
    }
    if (best_.moved > 0 && best_.finish < Finish::compact) best_ = refined(best_, {settle});
  }

  /// A proposal's placements, the most promising first. Unknown uplinks say nothing until the nodes
  /// have been ordered.
  std::vector<Candidate> starts(const Proposal& proposal) const {
    std::vector<Candidate> all;
    for (const Placement& placement : proposal.placements)
      all.push_back(aligned(proposal, placement));
    std::stable_sort(all.begin(), all.end(), [&](const Candidate& a, const Candidate& b) {
      return has_switches() ? a.score.speedup > b.score.speedup
                            : std::pair(a.score.times.cards, a.score.cost) <
                                  std::pair(b.score.times.cards, b.score.cost);
    });
    return all;
  }

  bool has_switches() const { return objective_.problem().machine.node_depth() > 0; }

  /// Whether it would be the best, were it not slower than launch order on some network.
  bool is_near_miss(const Candidate& candidate) const {
    return objective_.gain(candidate.score) < 0 &&
           candidate.score.speedup > 1.02 * best_.score.speedup;
  }

  /// Finds the order inside the nodes, and offers the result.
  void complete(Candidate candidate) {
    if (candidate.finish == Finish::nodes_only) {
      candidate = refined(std::move(candidate), {map_inside_nodes, align_inside_nodes});
    } else {
      candidate = refined(std::move(candidate), {align_inside_nodes});
    }
    offer(candidate);
    if (candidate.finish != Finish::compact || objective_.options().cards > 1)
      offer(refined(std::move(candidate), {relieve_links}));
  }

  /// Of placements that are whole, as tiles are, takes the first whose nodes find a good order.
  /// Returns the traffic between them.
  Weight order_whole(const Proposal& proposal) {
    constexpr int max_tries = 3;
    std::vector<Candidate> all = starts(proposal);
    std::optional<Candidate> best;
    for (int i = 0; i < std::min<int>(max_tries, std::ssize(all)); ++i) {
      offer(all[i]);
      Candidate ordered = refined(std::move(all[i]), {order_nodes});
      if (!best || objective_.is_better(ordered.score, best->score)) best = std::move(ordered);
      if (!is_near_miss(*best) && !has_switches()) break;
    }
    if (best) complete(*best);
    return best ? best->score.off_node : -1;
  }

  /// Returns whether it has had to be refused.
  bool balance(Candidate candidate) {
    candidate = refined(std::move(candidate), {order_nodes, balance_nodes});
    if (is_near_miss(candidate) && candidate.score.least_speedup > 0.9)
      candidate = refined(std::move(candidate), {balance_nodes});
    const bool is_refused = is_near_miss(candidate);
    const Times& times = candidate.score.times;
    if (is_refused) offer(candidate);
    if (!objective_.is_better(best_.score, candidate.score) || times.inside >= times.cards ||
        objective_.options().cards > 1)
      complete(std::move(candidate));
    return is_refused;
  }

  void lower_time(const std::vector<Proposal>& proposals) {
    bool was_refused = false;
    Weight between_tiles = -1;
    for (const Proposal& proposal : proposals) {
      if (proposal.finish != Finish::nodes_only) {
        between_tiles = order_whole(proposal);
        continue;
      }
      for (Candidate& start : starts(proposal)) {
        // The search may have found the tiles again.
        if (start.score.off_node != between_tiles || has_switches())
          was_refused = balance(std::move(start));
      }
    }
    // A start of its own may be slower on some network, where steps from launch order are not.
    Candidate from_launch = launch_;
    from_launch.mapper = "swaps";
    if (was_refused) {
      from_launch.finish = Finish::nodes_only;
      balance(std::move(from_launch));
    } else if (best_.moved == 0) {
      complete(refined(std::move(from_launch), {order_nodes}));
    }
  }

  const Objective& objective_;
  Workers& workers_;
  Candidate launch_;
  Candidate best_;
  double refused_speedup_ = 1;
};

Plan staying(const Objective& objective, Verdict verdict) {
  return {objective.problem().launch, objective.launch(), objective.launch(), verdict,
          objective.options().objective};
}

Plan moving(const Objective& objective, Verdict verdict, Candidate candidate) {
  Plan result = staying(objective, verdict);
  result.after =
      objective.is_time() ? std::move(candidate.score) : objective.score(candidate.placement);
  result.placement = std::move(candidate.placement);
  result.best_gain = objective.gain(result.after);
  result.moved = candidate.moved;
  result.mapper = candidate.mapper;
  return result;
}

Plan decide(const Objective& objective, Workers& workers) {
  const Problem& problem = objective.problem();
  if (objective.options().mode == Mode::scramble) {
    const Placement placement = scrambled(problem.launch, objective.options().seed);
    return moving(
        objective, Verdict::scrambled,
        {placement, objective.score(placement), placement.moved_from(problem.launch), "scramble"});
  }
  if (objective.to_solve().traffic.edge_count() == 0)
    return staying(objective, Verdict::no_traffic);
  if (all_slots_alike(problem.machine) && (!objective.is_time() || objective.layouts().empty()))
    return staying(objective, Verdict::flat_machine);
  Planner planner(objective, workers);
  Candidate best = planner.best();
  const double min_gain = objective.options().min_gain;
  if (const double refused = 1 - 1 / planner.refused_speedup();
      refused > min_gain && (best.moved == 0 || objective.gain(best.score) < min_gain)) {
    Plan result = staying(objective, Verdict::may_be_slower);
    result.best_gain = refused;
    return result;
  }
  if (best.moved == 0) return staying(objective, Verdict::already_best);
  check_constraints(problem, best.placement);
  if (objective.gain(best.score) >= min_gain)
    return moving(objective, Verdict::moved, std::move(best));
  Plan result = staying(objective, Verdict::small_gain);
  result.best_gain = objective.gain(best.score);
  result.mapper = best.mapper;
  return result;
}

}  // namespace

std::string gain_clause(Goal goal, double gain) {
  return goal == Goal::time
             ? fmt::format("the exchange is predicted to run {:.2f} times as fast", 1 / (1 - gain))
             : fmt::format("traffic x distance falls by {:.1f}%", 100 * gain);
}

std::string Plan::reason() const {
  switch (verdict) {
    case Verdict::moved: return gain_clause(goal, best_gain);
    case Verdict::no_traffic: return "the graph has no traffic between ranks";
    case Verdict::flat_machine: return "all ranks are equally far apart, so no order is better";
    case Verdict::already_best: return "launch order is already best";
    case Verdict::may_be_slower:
      return fmt::format(
          "an order that is {:.2f} times as fast on average would be slower on some plausible "
          "network; the options switches and taper say which one this is",
          1 / (1 - best_gain));
    case Verdict::small_gain:
      return fmt::format("the {} would fall by only {:.2f}%, less than min_gain",
                         goal == Goal::time ? "predicted time" : "sum of traffic x distance",
                         100 * best_gain);
    case Verdict::scrambled: return "mode=scramble permutes at random";
  }
  return {};
}

Plan plan(const Problem& problem, const Options& options, Workers& workers) {
  const int count = problem.machine.slot_count();
  if (problem.traffic.vertex_count() != count || problem.launch.size() != count) {
    fail(Fault::internal, "{} ranks do not fill {} slots", problem.traffic.vertex_count(), count);
  }
  const double cpu_before = thread_cpu_seconds() + workers.extra_cpu_seconds();
  const double path_before = thread_cpu_seconds() + workers.extra_path_seconds();
  std::optional<Renumbered> renumbered;
  if (Renumbered::pays_for(problem)) renumbered.emplace(problem);
  Plan result = decide(Objective(renumbered ? renumbered->problem() : problem, options), workers);
  if (renumbered) result.placement = renumbered->for_original(result.placement);
  result.cpu_seconds = thread_cpu_seconds() + workers.extra_cpu_seconds() - cpu_before;
  result.path_seconds = thread_cpu_seconds() + workers.extra_path_seconds() - path_before;
  return result;
}

}  // namespace toporank
