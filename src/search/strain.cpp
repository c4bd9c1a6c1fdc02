#include "search/strain.hpp"

#include <cmath>

#include "search/presets.hpp"

namespace toporank {
namespace {

namespace tuning = presets::strain;

/// Loads are sums of whole weights, and less than this is none.
constexpr double least_time = 1e-3;

/// Rounding lets a running total pass a time that it equals.
constexpr double equal_times = 1.0001;

}  // namespace

Strain::Strain(const Objective& objective, LinkLoads network)
    : links_(std::move(network)), sets_(1) {
  for (size_t layout = 0; layout < objective.layouts().size(); ++layout) {
    sets_.push_back({.taper = objective.steepest_taper(layout),
                     .launch_time = std::max(least_time, objective.tapered_launch_time(layout)),
                     .pressure = 0});
  }
}

Strain Strain::tightest() const {
  const double node_time = busiest_node();
  std::vector<std::pair<double, int>> by_speedup;
  for (int set = 1; set < links_.set_count(); ++set) {
    if (const double time = own_time(set); time > presets::balancing::nearly_limiting * node_time)
      by_speedup.emplace_back(sets_[set].launch_time / time, set);
  }
  std::sort(by_speedup.begin(), by_speedup.end());
  by_speedup.resize(std::min(by_speedup.size(), presets::balancing::max_layouts));
  Strain result;
  std::vector<int> kept{0};
  result.sets_ = {sets_.front()};
  for (const auto& [speedup, set] : by_speedup) {
    kept.push_back(set);
    // Other windows lower their own peaks meanwhile.
    result.sets_.emplace_back(sets_[set]).time_elsewhere = own_time(set) / 2;
  }
  const std::vector<int> nodes = first_numbers(static_cast<int>(links_.loads_of(0).size()));
  result.links_ = links_.restricted(kept, nodes, static_cast<int>(nodes.size()));
  return result;
}

Strain Strain::restricted(std::span<const int> nodes, int own) const {
  Strain window;
  window.links_ = links_.restricted(first_numbers(links_.set_count()), nodes, own);
  window.sets_ = sets_;
  return window;
}

double Strain::busiest_node() const { return std::max(least_time, own_time(0)); }

double Strain::share_of_layout() const { return tuning::uplink_share / (links_.set_count() - 1); }

void Strain::take_stock() {
  const double node_time = busiest_node();
  for (int index = 0; index < links_.set_count(); ++index) {
    Set& set = sets_[index];
    const double peak = time(index, node_time);
    if (index > 0) {
      const bool is_slower = peak > tuning::margin * set.launch_time;
      set.pressure = std::clamp(
          is_slower ? set.pressure * tuning::pressure_step : set.pressure / tuning::pressure_step,
          share_of_layout(), tuning::max_pressure);
    }
    set.scale = set.taper * links_.slowness(index) / peak;
    double total = 0;
    for (const Load& load : links_.loads_of(index)) total += strain_of(load.peak() * set.scale);
    set.weight = set.pressure / (16 * std::max(1.0, total));
  }
}

double Strain::badness() const {
  const double node_time = busiest_node();
  double badness = std::log(node_time);
  for (int set = 1; set < links_.set_count(); ++set) {
    const double slowdown = time(set, node_time) / sets_[set].launch_time;
    badness += share_of_layout() * std::log(slowdown);
    if (slowdown > equal_times)
      badness += tuning::slower_penalty + tuning::slower_slope * (slowdown - 1);
  }
  return badness;
}

bool Strain::has_limiting_uplinks() const {
  const double node_time = busiest_node();
  for (int set = 1; set < links_.set_count(); ++set) {
    if (own_time(set) > equal_times * node_time) return true;
  }
  return false;
}

}  // namespace toporank
