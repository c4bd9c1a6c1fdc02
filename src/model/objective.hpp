#pragma once

#include "model/cost.hpp"
#include "model/leaf_survey.hpp"
#include "model/problem.hpp"

namespace toporank {

/// The share of the time that a speed-up saves; zero for one that is only rounding.
double share_saved(double speedup);

/// What makes one placement better than another. It refers to its problem and options.
class Objective {
 public:
  Objective(const Problem& problem, const Options& options);

  const Problem& problem() const { return problem_; }
  const Options& options() const { return options_; }
  bool is_time() const { return options_.objective == Goal::time; }

  /// What a search is to lower: for time, the traffic with the cost of its messages.
  const Traffic& traffic() const {
    return is_time() ? problem_.traffic.on_the_wire() : problem_.traffic;
  }

  const Score& launch() const { return launch_; }
  Score score(const Placement& placement) const;

  /// With only what is_better() needs, which for the objective `cost` is far less.
  Score quick_score(const Placement& placement) const;

  /// Only the times on the likely layouts, and as if nothing inside the nodes limited: no order
  /// there can beat it.
  Score score_between_nodes(const Placement& placement) const;

  /// The speed-up under each of the leaves that the machine may have, if the links below take
  /// `node_time`. The least comes first.
  std::vector<std::pair<double, Leaves>> speedups_by_leaves(const Placement& placement,
                                                            double node_time) const;

  /// Makes one more layout likely, so that a search sees it.
  void watch(const Leaves& leaves);

  /// Gives `score` these times, and their speed-ups.
  void set_times(Score& score, Times times) const;

  /// The only tie-break. Time: never slower, then faster, then cheaper. Cost: cheaper, then a
  /// lighter busiest node.
  bool is_better(const Score& a, const Score& b) const;

  /// The share of launch order's time or cost that is saved. It is negative if the time rises on
  /// any plausible network.
  double gain(const Score& score) const;

  /// What a unit of weight costs between two slots.
  Weight distance(Slot a, Slot b) const { return distance_[problem_.machine.parting_level(a, b)]; }

  const std::vector<SwitchLayout>& layouts() const { return layouts_; }

  /// With no traffic yet.
  LinkLoads empty_network() const;
  NodeLinks empty_node_links() const;

  /// With the traffic, if each vertex is on the given node.
  LinkLoads network_under(std::span<const int> node_of) const;

  /// The highest plausible taper of a layout's switches.
  double steepest_taper(size_t layout) const { return taper_of(layouts_[layout], tapers_.back()); }

  /// The time of launch order on the network that has this layout, at that taper.
  double tapered_launch_time(size_t layout) const;

 private:
  double taper_of(const SwitchLayout& layout, double taper) const;
  double speedup_over_launch(double uplinks_before, double time_after) const;
  Times network_times(const Placement& placement) const;
  Times times_of(const Placement& placement) const;

  const Problem& problem_;
  const Options& options_;
  std::vector<Weight> distance_;
  std::vector<SwitchLayout> layouts_;
  std::vector<double> tapers_;  ///< Ascending.
  Score launch_;
  std::vector<LeafLoad> launch_leaves_;
};

}  // namespace toporank
