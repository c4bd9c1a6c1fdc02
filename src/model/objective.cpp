#include "model/objective.hpp"

#include <algorithm>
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

double share_saved(double speedup) {
  return std::abs(speedup - 1) > equal_times ? 1 - 1 / speedup : 0;
}

Objective::Objective(const Problem& problem, const Options& options)
    : problem_(problem),
      options_(options),
      distance_(options.distances.by_level(problem.machine)),
      layouts_(likely_layouts(problem.machine)),
      tapers_(options.taper > 0 ? std::vector{options.taper} : std::vector{1.0, 2.0, 4.0}),
      launch_(
          toporank::score(problem.traffic, problem.machine, options.distances, problem.launch)) {
  launch_.times = times_of(problem.launch);
  launch_leaves_ = survey_leaves(problem.machine, problem.traffic.on_the_wire(),
                                 nodes_of(problem.launch, problem.machine));
}

void Objective::watch(const Leaves& leaves) {
  layouts_.push_back(layout_of(leaves, problem_.machine));
  const double peak = std::ranges::find(launch_leaves_, leaves, &LeafLoad::leaves)->peak;
  launch_.times.uplinks.push_back(peak / (leaves.nodes * std::max(1, options_.cards)));
}

double Objective::speedup_over_launch(double uplinks_before, double time_after) const {
  const double was = std::max(launch_.times.flat(), uplinks_before);
  const double is = std::max(time_after, was / max_speedup);
  return is == 0 ? 1 : std::max(was / is, 1 / max_speedup);
}

std::vector<std::pair<double, Leaves>> Objective::speedups_by_leaves(const Placement& placement,
                                                                     double node_time) const {
  const Machine& machine = problem_.machine;
  const std::vector<LeafLoad> after =
      survey_leaves(machine, problem_.traffic.on_the_wire(), nodes_of(placement, machine));
  std::vector<std::pair<double, Leaves>> speedups;
  for (size_t i = 0; i < after.size(); ++i) {
    const Leaves& leaves = after[i].leaves;
    const double slowness =
        taper_of({{}, 0, leaves.nodes, leaves.fewest_uplinks()}, tapers_.back()) /
        (leaves.nodes * std::max(1, options_.cards));
    speedups.emplace_back(speedup_over_launch(slowness * launch_leaves_[i].peak,
                                              std::max(node_time, slowness * after[i].peak)),
                          leaves);
  }
  std::ranges::stable_sort(speedups, {}, &std::pair<double, Leaves>::first);
  return speedups;
}

LinkLoads Objective::empty_network() const {
  return network_links(problem_.machine, options_, problem_.traffic.background(), layouts_);
}

NodeLinks Objective::empty_node_links() const {
  return {problem_.machine, options_, problem_.traffic.background()};
}

LinkLoads Objective::network_under(std::span<const int> node_of) const {
  LinkLoads network = empty_network();
  problem_.traffic.on_the_wire().for_each_flow(
      [&](Vertex u, Vertex v, double sent, double received) {
        if (node_of[u] != node_of[v])
          network.add_flow(node_of[u], node_of[v], Load::of(sent, received));
      });
  return network;
}

Times Objective::network_times(const Placement& placement) const {
  return times_on(network_under(nodes_of(placement, problem_.machine)));
}

Times Objective::times_of(const Placement& placement) const {
  Times times = network_times(placement);
  NodeLinks links = empty_node_links();
  links.add(problem_.traffic.on_the_wire(), placement);
  return links.added_to(std::move(times));
}

Score Objective::score(const Placement& placement) const {
  Score result = toporank::score(problem_.traffic, problem_.machine, options_.distances, placement);
  set_times(result, times_of(placement));
  if (const auto others = speedups_by_leaves(placement, result.times.flat()); !others.empty())
    result.least_speedup = std::min(result.least_speedup, others.front().first);
  return result;
}

Score Objective::score_between_nodes(const Placement& placement) const {
  Score result;
  set_times(result, network_times(placement));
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
    const double speedup =
        speedup_over_launch(uplinks_before, std::max(times.flat(), uplinks_after));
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
      const double was = before.uplinks[layout] * taper_of(layouts_[layout], taper);
      const double is = times.uplinks[layout] * taper_of(layouts_[layout], taper);
      if (!is_one_network) add_network(was, is);
      uplinks_before = std::max(uplinks_before, was);
      uplinks_after = std::max(uplinks_after, is);
    }
    if (is_one_network) add_network(uplinks_before, uplinks_after);
  }
  score.speedup = std::exp(logarithms / networks);
  score.sure_speedup = is_one_network ? score.speedup : speedup_over_launch(0, times.flat());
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
  return share_saved(is_slower(score) ? score.least_speedup : score.speedup);
}

/// A switch has at least one uplink, and unless the user has said otherwise, a whole number.
double Objective::taper_of(const SwitchLayout& layout, double taper) const {
  const double nodes = layout.nodes_per_switch;
  if (options_.taper > 0) return std::min(taper, nodes);
  return nodes / std::max<double>(layout.fewest_uplinks, std::ceil(nodes / taper));
}

double Objective::tapered_launch_time(size_t layout) const {
  const bool has_all = problem_.machine.knows_switches();
  double time = launch_.times.flat();
  for (size_t tier = has_all ? 0 : layout; tier < (has_all ? layouts_.size() : layout + 1); ++tier)
    time = std::max(time, launch_.times.uplinks[tier] * steepest_taper(tier));
  return time;
}

}  // namespace toporank
