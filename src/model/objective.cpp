#include "model/objective.hpp"

#include <cmath>
#include <tuple>

namespace toporank {
namespace {

/// Sums of doubles differ in their last bits with their order.
constexpr double equal_times = 1e-9;

/// Traffic that takes no time at all is only very fast.
constexpr double max_speedup = 1e6;

bool is_slower(const Score& score) { return score.least_speedup < 1 - equal_times; }

}  // namespace

Objective::Objective(const Problem& problem, const Options& options)
    : problem_(problem),
      options_(options),
      to_solve_{is_time() ? problem.traffic.on_the_wire() : problem.traffic,
                problem.machine,
                problem.launch,
                problem.pin_first,
                problem.keep_nodes,
                problem.nodes_by_name},
      distance_(options.distances.by_level(problem.machine)),
      layouts_(plausible_layouts(problem)),
      tapers_(options.taper > 0 ? std::vector{options.taper} : std::vector{1.0, 2.0, 4.0}) {
  launch_ = toporank::score(problem.traffic, problem.machine, options.distances, problem.launch);
  LinkLoads links = empty_links();
  links.add(problem.traffic.on_the_wire(), problem.launch);
  launch_.times = links.times();
}

LinkLoads Objective::empty_links() const {
  std::vector<const SwitchLayout*> all;
  for (const SwitchLayout& layout : layouts_) all.push_back(&layout);
  return {problem_.machine, options_, problem_.traffic.background(), std::move(all)};
}

Score Objective::score(const Placement& placement) const {
  Score result = toporank::score(problem_.traffic, problem_.machine, options_.distances, placement);
  LinkLoads links = empty_links();
  links.add(problem_.traffic.on_the_wire(), placement);
  set_times(result, links.times());
  return result;
}

Score Objective::quick_score(const Placement& placement) const {
  return is_time()
             ? score(placement)
             : toporank::score(problem_.traffic, problem_.machine, options_.distances, placement);
}

void Objective::set_times(Score& score, Times times) const {
  const Times& before = launch_.times;
  double logarithms = 0;
  int networks = 0;
  score.least_speedup = max_speedup;
  const auto add_network = [&](double uplinks_before, double uplinks_after) {
    const double was = std::max(before.flat(), uplinks_before);
    const double is = std::max({times.flat(), uplinks_after, was / max_speedup});
    const double speedup = is == 0 ? 1 : std::max(was / is, 1 / max_speedup);
    logarithms += std::log(speedup);
    score.least_speedup = std::min(score.least_speedup, speedup);
    ++networks;
  };
  // Known tiers are parts of one network, where guessed layouts are alternatives.
  const bool is_one_network = layouts_.empty() || problem_.machine.knows_switches();
  for (const double taper : tapers_) {
    double uplinks_before = 0;
    double uplinks_after = 0;
    for (size_t layout = 0; layout < layouts_.size(); ++layout) {
      const double was = before.uplinks[layout] * taper_of(layout, taper);
      const double is = times.uplinks[layout] * taper_of(layout, taper);
      if (!is_one_network) add_network(was, is);
      uplinks_before = std::max(uplinks_before, was);
      uplinks_after = std::max(uplinks_after, is);
    }
    if (is_one_network) add_network(uplinks_before, uplinks_after);
  }
  score.speedup = std::exp(logarithms / networks);
  score.times = std::move(times);
}

bool Objective::is_better(const Score& a, const Score& b) const {
  if (!is_time())
    return std::tuple(a.cost, a.busiest_load()) < std::tuple(b.cost, b.busiest_load());
  if (is_slower(a) != is_slower(b)) return is_slower(b);
  return std::abs(a.speedup / b.speedup - 1) > equal_times ? a.speedup > b.speedup
                                                           : a.cost < b.cost;
}

double Objective::gain(const Score& score) const {
  if (!is_time()) return saving(launch_.cost, score.cost);
  const double speedup = is_slower(score) ? score.least_speedup : score.speedup;
  return std::abs(speedup - 1) > equal_times ? 1 - 1 / speedup : 0;
}

double Objective::tapered_time(const Times& times, size_t layout) const {
  const bool has_all = problem_.machine.knows_switches();
  double time = times.flat();
  for (size_t tier = has_all ? 0 : layout; tier < (has_all ? layouts_.size() : layout + 1); ++tier)
    time = std::max(time, times.uplinks[tier] * steepest_taper(tier));
  return time;
}

std::vector<size_t> Objective::tightest_layouts(const Times& times, size_t most) const {
  const double nearly = 0.85;
  std::vector<std::pair<double, size_t>> by_speedup;
  for (size_t layout = 0; layout < layouts_.size(); ++layout) {
    const double uplinks = times.uplinks[layout] * steepest_taper(layout);
    if (uplinks > nearly * times.flat())
      by_speedup.emplace_back(tapered_time(launch_.times, layout) / uplinks, layout);
  }
  std::sort(by_speedup.begin(), by_speedup.end());
  std::vector<size_t> tightest;
  for (size_t i = 0; i < std::min(by_speedup.size(), most); ++i)
    tightest.push_back(by_speedup[i].second);
  return tightest;
}

Cost Objective::swap_cost(const Placement& placement, Vertex a, Vertex b) const {
  Cost change = 0;
  for (const auto& [mover, other] : {std::pair(a, b), std::pair(b, a)}) {
    const Slot from = placement.slot_of(mover);
    const Slot to = placement.slot_of(other);
    problem_.traffic.graph().for_each_arc(mover, [&, other = other](Vertex v, Weight weight) {
      const Slot there = placement.slot_of(v);
      if (v != other) change += Cost{weight} * (distance(to, there) - distance(from, there));
    });
  }
  return change;
}

}  // namespace toporank
