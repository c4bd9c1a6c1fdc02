#pragma once

#include <cmath>

#include "model/cost.hpp"

namespace toporank {

/// What makes one placement better than another. It refers to its problem and options.
class Objective {
 public:
  Objective(const Problem& problem, const Options& options);

  const Problem& problem() const { return problem_; }
  const Options& options() const { return options_; }
  bool is_time() const { return options_.objective == Goal::time; }

  /// The problem as mappers and refiners are to see it: for time, with the cost of its messages.
  const Problem& to_solve() const { return to_solve_; }

  const Score& launch() const { return launch_; }
  Score score(const Placement& placement) const;

  /// With only what is_better() needs, which for the objective `cost` is far less.
  Score quick_score(const Placement& placement) const;

  /// The only tie-break. Time: never slower, then faster, then cheaper. Cost: cheaper, then a
  /// lighter busiest node.
  bool is_better(const Score& a, const Score& b) const;

  /// The share of launch order's time or cost that is saved. It is negative if the time rises on
  /// any plausible network.
  double gain(const Score& score) const;

  /// Gives `score` these times, and their speed-ups.
  void set_times(Score& score, Times times) const;

  /// What a unit of weight costs between two slots.
  Weight distance(Slot a, Slot b) const { return distance_[problem_.machine.parting_level(a, b)]; }

  /// What swapping two vertices would add to the cost.
  Cost swap_cost(const Placement& placement, Vertex a, Vertex b) const;

  const std::vector<SwitchLayout>& layouts() const { return layouts_; }

  /// With no load yet, and the uplinks of all layouts.
  LinkLoads empty_links() const;

  /// The highest plausible taper of a layout's switches.
  double steepest_taper(size_t layout) const { return taper_of(layout, tapers_.back()); }

  /// The time of an exchange on the network that has this layout, at that taper.
  double tapered_time(const Times& times, size_t layout) const;

  /// Up to `most` layouts whose uplinks the exchange waits for, or nearly; the slowest first.
  std::vector<size_t> tightest_layouts(const Times& times, size_t most) const;

  /// What a switch's uplinks carry in the time that a node's links carry one, at the steepest
  /// taper.
  double uplink_capacity(size_t layout) const {
    return layouts_[layout].nodes_per_switch / steepest_taper(layout);
  }

  /// The weight across a switch, in both directions together, that takes as long as launch order.
  double uplink_ceiling(size_t layout) const {
    return 2 * uplink_capacity(layout) * std::max(1, options_.cards) *
           tapered_time(launch_.times, layout);
  }

 private:
  /// A switch has at least one uplink, and unless the user has said otherwise, a whole number.
  double taper_of(size_t layout, double taper) const {
    const double nodes = layouts_[layout].nodes_per_switch;
    return options_.taper > 0 ? std::min(taper, nodes) : nodes / std::ceil(nodes / taper);
  }

  const Problem& problem_;
  const Options& options_;
  Problem to_solve_;
  std::vector<Weight> distance_;
  std::vector<SwitchLayout> layouts_;
  std::vector<double> tapers_;  ///< Ascending.
  Score launch_;
};

}  // namespace toporank
