#include "plan/plan.hpp"

#include "mappers/table.hpp"
#include "model/random.hpp"
#include "refine/align.hpp"
#include "refine/settle.hpp"
#include "refine/uplinks.hpp"

namespace toporank {
namespace {

constexpr int uplink_allowance_percent = 3;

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

void search(const Problem& problem, const Options& options, Workers& workers, Plan& result) {
  const auto score_of = [&](const Placement& placement) {
    return score(problem.traffic, problem.machine, options.distances, placement);
  };
  Plan best;
  best.before = best.after = result.before;
  bool conclusive = false;
  for (const Proposal& proposal : propose(problem, options, workers)) {
    for (const Placement& candidate : proposal.placements) {
      Score scored = score_of(candidate);
      if (scored.cost >= result.before.cost || best.after.better_than(scored)) continue;
      // The exhaustive search has counted moves exactly, which aligning only estimates.
      Placement aligned =
          proposal.mapper == MapperName::exhaustive ? candidate : align(problem, candidate);
      const int moved = aligned.moved_from(problem.launch);
      if (!scored.better_than(best.after) && moved >= best.moved) continue;
      best.placement = std::move(aligned);
      best.after = std::move(scored);
      best.moved = moved;
      best.mapper = name_of(proposal.mapper);
      conclusive = proposal.conclusive;
    }
  }
  if (best.moved == 0) return;
  if (!conclusive) {
    // Relief may use up some of the gain, but never half of it.
    const Cost cost = best.after.cost;
    const Cost ceiling =
        cost + std::min(cost / 100 * uplink_allowance_percent, (best.before.cost - cost) / 2);
    if (const auto relieved = relieve_uplinks(problem, options, best.placement, cost, ceiling)) {
      best.placement = align(problem, *relieved);
    }
    settle(problem, options.distances, best.placement);
  }
  check_constraints(problem, best.placement);
  best.after = score_of(best.placement);
  best.moved = best.placement.moved_from(problem.launch);
  best.verdict = Verdict::moved;
  best.best_gain = saving(best.before.cost, best.after.cost);
  if (best.best_gain >= options.min_gain) {
    result = std::move(best);
  } else {
    result.verdict = Verdict::small_gain;
    result.best_gain = best.best_gain;
    result.mapper = best.mapper;
  }
}

}  // namespace

std::string Plan::reason() const {
  switch (verdict) {
    case Verdict::moved: return fmt::format("the cost falls by {:.1f}%", 100 * best_gain);
    case Verdict::no_traffic: return "the graph has no traffic between ranks";
    case Verdict::flat_machine: return "all ranks are equally far apart, so no order is better";
    case Verdict::already_best: return "launch order is already best";
    case Verdict::small_gain:
      return fmt::format("the cost would fall by only {:.2f}%, less than min_gain",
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
  Plan result;
  result.before = score(problem.traffic, problem.machine, options.distances, problem.launch);
  result.after = result.before;
  if (options.mode == Mode::scramble) {
    result.placement = scrambled(problem.launch, options.seed);
    result.after = score(problem.traffic, problem.machine, options.distances, result.placement);
    result.moved = result.placement.moved_from(problem.launch);
    result.verdict = Verdict::scrambled;
    result.mapper = "scramble";
  } else if (problem.traffic.edge_count() == 0) {
    result.verdict = Verdict::no_traffic;
  } else if (all_slots_alike(problem.machine)) {
    result.verdict = Verdict::flat_machine;
  } else {
    search(problem, options, workers, result);
  }
  if (result.moved == 0) result.placement = problem.launch;
  result.cpu_seconds = thread_cpu_seconds() + workers.extra_cpu_seconds() - cpu_before;
  result.path_seconds = thread_cpu_seconds() + workers.extra_path_seconds() - path_before;
  return result;
}

}  // namespace toporank
