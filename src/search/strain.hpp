#pragma once

#include <algorithm>
#include <vector>

#include "model/objective.hpp"

namespace toporank {

/// The sixteenth power of a load's share of the peak, a sum of which the busiest links dominate.
inline double strain_of(double share) {
  double power = std::min(share, 16.0);
  for (int squaring = 0; squaring < 4; ++squaring) power *= power;
  return power;
}

/// The network's loads, with a smooth stand-in for the time of an exchange on all of its layouts. A
/// search can follow that where the busiest link alone would show it no slope.
class Strain {
 public:
  Strain() = default;
  Strain(const Objective& objective, LinkLoads network);

  /// With only the layouts that the exchange waits for, or nearly.
  Strain tightest() const;

  /// For a window of the nodes, as LinkLoads::restricted().
  Strain restricted(std::span<const int> nodes, int own) const;

  LinkLoads& links() { return links_; }
  const LinkLoads& links() const { return links_; }

  /// Measures each set against its peak, so that a change in strain is one in the logarithm of the
  /// time, and presses harder on a layout that stays slower than at launch.
  void take_stock();

  double of(int set, Load load) const {
    return sets_[set].weight * strain_of(load.peak() * sets_[set].scale);
  }

  /// The strain that a unit of weight adds to the busiest node's link, as of take_stock().
  double slope() const { return 16 * sets_[0].weight * sets_[0].scale / 2; }

  /// What the shift that is being weighed would add, from a set on.
  double of_shift(int first_set) const {
    double change = 0;
    links_.for_each_change(first_set, [&](int set, int link, Load after) {
      change += of(set, after) - of(set, links_.load(link));
    });
    return change;
  }

  /// The logarithm of the exchange's time, and far more if that is longer than at launch.
  double badness() const;

  /// Whether the exchange waits for some uplinks.
  bool has_limiting_uplinks() const;

  void serialize(auto& archive) { archive(links_, sets_); }

 private:
  struct Set {
    double taper = 1;
    double launch_time = 0;
    double time_elsewhere = 0;  ///< Out of a window's reach.
    double pressure = 1;
    double scale = 1;
    double weight = 0;

    void serialize(auto& archive) {
      archive(taper, launch_time, time_elsewhere, pressure, scale, weight);
    }
  };

  double own_time(int set) const { return sets_[set].taper * links_.time(set); }

  /// Of the exchange on that set's network, which waits for the busiest node too.
  double time(int set, double busiest_node) const {
    return std::max({own_time(set), sets_[set].time_elsewhere, busiest_node});
  }
  double busiest_node() const;
  double share_of_layout() const;

  LinkLoads links_;
  std::vector<Set> sets_;
};

}  // namespace toporank
