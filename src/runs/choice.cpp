#include "runs/choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "hardware/switches.hpp"
#include "model/random.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "plan/explain.hpp"
#include "plan/scramble.hpp"
#include "runs/back_off.hpp"
#include "runs/chance.hpp"

namespace toporank {
namespace {

using namespace presets::repeating;

/// Stored placements have sketches of this size.
constexpr int sketch_size = 32;

Located locate(const RankLayout& layout, const Options& options) {
  return machine_of(layout, static_cast<int>(layout.bindings.size()), options.switches);
}

/// From the traffic that the placement was planned for, as a share of that.
double distance_between(const PlacementFile& placement, const Traffic& traffic) {
  if (placement.sketch.size() != sketch_size) return 0;
  const std::vector<double> now = sketch_of(traffic);
  double squares = 0;
  for (int i = 0; i < sketch_size; ++i) squares += std::pow(now[i] - placement.sketch[i], 2);
  return std::sqrt(squares / sketch_size);
}

std::string doubt_about(const PlacementFile& placement, const Traffic& traffic) {
  const std::vector<int> before = nodes_of(placement.layout);
  return doubt_about(placement.gain, traffic, before, nodes_after(placement.new_rank, before));
}

}  // namespace

History History::of(std::vector<RunRecord> recent) {
  constexpr size_t most = 3;
  double longest = 0;
  for (const RunRecord& run : recent) longest = std::max(longest, run.wall_seconds());
  History history;
  for (RunRecord& run : recent) {
    if (history.runs.size() == most) break;
    if (run.is_partial && (run.is_empty() || run.wall_seconds() < longest / 2)) continue;
    history.traffic.push_back(traffic_of(run, run.launch_nodes()));
    history.runs.push_back(std::move(run));
  }
  return history;
}

bool has_same_traffic(const PlacementFile& placement, const Traffic& traffic) {
  return distance_between(placement, traffic) <= sketch_tolerance;
}

std::optional<std::string> objection_to(const PlacementFile& placement,
                                        std::span<const Traffic> runs, const Options& options) {
  if (placement.new_rank.empty()) return placement.reason;
  if (placement.is_tuned && has_same_traffic(placement, runs.front())) return std::nullopt;
  const Located here = locate(placement.layout, options);
  const std::array order{here.placement_for(placement.new_rank)};
  const std::string changes = fmt::format(
      "the traffic changes, and no order is sure to gain on each of the last {} runs", runs.size());
  const auto gains = [&](const Traffic& run) {
    const Plan on_run = choose(here.problem(run), options, order);
    return on_run.reason == Reason::gains && on_run.best_gain >= promise_kept * placement.gain;
  };
  const auto repeats = [&](const Traffic& run) {
    return distance_between(placement, run) <= repeat_tolerance;
  };
  if (!std::ranges::all_of(runs, gains)) return changes;
  if (options.workload.given() || (runs.size() > 1 && std::ranges::all_of(runs, repeats)))
    return std::nullopt;
  const std::string doubt = doubt_about(placement, runs.front());
  if (doubt.empty()) return std::nullopt;
  if (runs.size() > 1) return changes;
  return fmt::format("the {}; it is trusted only once two runs have had the same traffic", doubt);
}

std::optional<std::string> objection_to(const PlacementFile& placement, const History& history,
                                        const Options& options) {
  const bool is_timed = placement.is_tuned && has_same_traffic(placement, history.traffic.front());
  if (placement.new_rank.empty() || is_timed || history.runs.empty())
    return objection_to(placement, history.traffic, options);
  const RunRecord& newest = history.runs.front();
  if (!options.workload.given() && only_leaders_talk(newest)) {
    return fmt::format(
        "only the first rank of each node talks to other nodes, so that is {} in any order",
        byte_amount(off_node_bytes(newest, newest.header.nodes)));
  }
  if (auto objection = objection_to(placement, history.traffic, options)) return objection;
  const std::vector<int> nodes = nodes_of(placement.layout);
  const WireLoad before = wire_load(newest, nodes, nodes);
  const WireLoad after = wire_load(newest, nodes_after(placement.new_rank, nodes), nodes);
  if (after.total <= (1 + max_extra_bytes) * before.total ||
      after.busiest < (1 - least_relief) * before.busiest)
    return std::nullopt;
  return fmt::format(
      "going by the last run, with its collectives, the best order found would take the off-node "
      "traffic from {} to {}",
      byte_amount(before.total), byte_amount(after.total));
}

PlacementFile replan(const std::optional<PlacementFile>& cached, std::span<const Traffic> runs,
                     RankLayout layout, const Constraints& constraints, const Options& options,
                     Workers& workers, std::string_view basis) {
  const Located here = locate(layout, options);
  const Plan planned = plan(here.problem(runs.front(), constraints), options, workers);
  PlacementFile result{std::move(layout), {}, 0, "", sketch_of(runs.front())};
  if (planned.reason == Reason::gains) {
    result.new_rank = here.new_ranks(planned.placement);
    result.gain = planned.best_gain;
  } else {
    result.is_held_by_classes = planned.reason == Reason::unlike_ranks;
    const bool lies_in_traffic =
        !result.is_held_by_classes && planned.reason != Reason::local_order;
    result.reason = fmt::format("{}{}", lies_in_traffic ? basis : "", reason_clause(planned));
  }
  if (!cached || result.new_rank.empty()) return result;
  PlacementFile kept = result;
  kept.new_rank = cached->new_rank;
  return objection_to(kept, runs, options) ? result : kept;
}

PlacementFile scrambled_order(RankLayout layout, const Constraints& constraints,
                              const Options& options, int nth) {
  const Located here = locate(layout, options);
  const Traffic none(Graph(here.launch.size(), {}));
  const Problem problem = here.problem(none, constraints);
  if (const auto placement = scrambled_across_nodes(problem, options.seed, nth))
    return {std::move(layout), here.new_ranks(*placement), 0, "", {}};
  PlacementFile result{std::move(layout), {}, 0, "no rank but 0 could go to another node", {}};
  result.is_held_by_classes = problem.constraints.has_classes();
  if (result.is_held_by_classes)
    result.reason = "only ranks that were not started alike could change nodes";
  return result;
}

/// Random projections of the weights, scaled to length one.
std::vector<double> sketch_of(const Traffic& traffic) {
  std::vector<double> sketch(sketch_size);
  double squares = 0;
  traffic.on_the_wire().for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    const std::uint64_t signs = mix(mix(std::min(u, v)), std::max(u, v));
    const auto value = static_cast<double>(weight);
    for (int i = 0; i < sketch_size; ++i) sketch[i] += (signs >> i & 1) != 0 ? value : -value;
    squares += value * value;
  });
  for (double& projection : sketch) projection /= std::max(1.0, std::sqrt(squares));
  return sketch;
}

}  // namespace toporank
