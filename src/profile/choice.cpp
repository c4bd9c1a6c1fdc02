#include "profile/choice.hpp"

#include <algorithm>
#include <cmath>

#include "model/random.hpp"
#include "model/run_traffic.hpp"
#include "profile/chance.hpp"

namespace toporank {
namespace {

/// On every run a placement must gain this share of what it promised. Chance seldom does that.
constexpr double promise_kept = 0.5;

/// Sketches nearer than this are of traffic that would be placed alike.
constexpr double sketch_tolerance = 0.1;
constexpr int sketch_size = 32;

/// Sketches nearer than this are of traffic that has the same partners, if not the same weights.
constexpr double repeat_tolerance = 0.25;

/// From the traffic that the placement was planned for, as a share of that.
double distance_between(const PlacementFile& placement, const Traffic& traffic) {
  if (placement.sketch.size() != sketch_size) return 0;
  const std::vector<double> now = sketch_of(traffic);
  double squares = 0;
  for (int i = 0; i < sketch_size; ++i) squares += std::pow(now[i] - placement.sketch[i], 2);
  return std::sqrt(squares / sketch_size);
}

std::string doubt_about(const PlacementFile& placement, const Traffic& traffic) {
  std::vector<int> before;
  std::vector<int> after(placement.new_rank.size());
  for (const Binding& binding : placement.layout.bindings) before.push_back(binding.location.node);
  for (size_t process = 0; process < before.size(); ++process)
    after[placement.new_rank[process]] = before[process];
  return doubt_about(placement.gain, traffic, before, after);
}

}  // namespace

std::vector<Traffic> traffic_to_go_by(std::span<const RunRecord> runs) {
  constexpr size_t most = 3;
  double longest = 0;
  for (const RunRecord& run : runs) longest = std::max(longest, run.wall_seconds());
  std::vector<Traffic> traffic;
  for (const RunRecord& run : runs) {
    if (traffic.size() < most &&
        !(run.is_partial && (run.is_empty() || run.wall_seconds() < longest / 2)))
      traffic.push_back(traffic_of(run));
  }
  return traffic;
}

bool has_same_traffic(const PlacementFile& placement, const Traffic& traffic) {
  return distance_between(placement, traffic) <= sketch_tolerance;
}

std::optional<std::string> objection_to(const PlacementFile& placement,
                                        std::span<const Traffic> runs, const Options& options) {
  if (placement.new_rank.empty()) return placement.reason;
  if (placement.is_tuned && has_same_traffic(placement, runs.front())) return std::nullopt;
  const double needed = std::max(options.min_gain, promise_kept * placement.gain);
  const std::string changes = fmt::format(
      "the traffic changes, and no order is sure to gain on each of the last {} runs", runs.size());
  const auto gains = [&](const Traffic& run) {
    return gain_of(placement.new_rank, run, placement.layout, options) >= needed;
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

PlacementFile replan(const std::optional<PlacementFile>& cached, std::span<const Traffic> runs,
                     RankLayout layout, const TradingRules& rules, const Options& options,
                     Workers& workers) {
  WorldOrder order = plan_world(runs.front(), layout, rules, options, workers);
  PlacementFile result{std::move(layout), std::move(order.new_rank), order.gain,
                       std::move(order.reason), sketch_of(runs.front())};
  if (!cached || result.new_rank.empty()) return result;
  PlacementFile kept = result;
  kept.new_rank = cached->new_rank;
  return objection_to(kept, runs, options) ? result : kept;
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
