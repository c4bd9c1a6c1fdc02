#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace toporank {

/// The traffic through a full-duplex link, or to and from a rank.
struct Load {
  double both = 0;     ///< The two directions together.
  double surplus = 0;  ///< What goes out, less what comes in.

  static Load of(double sent, double received) { return {sent + received, sent - received}; }

  /// The busier direction, which is what takes time.
  double peak() const { return (both + std::abs(surplus)) / 2; }

  Load operator+(Load other) const { return {both + other.both, surplus + other.surplus}; }
  Load operator-(Load other) const { return {both - other.both, surplus - other.surplus}; }
  void serialize(auto& archive) { archive(both, surplus); }
};

/// Links of one kind, such as all network cards, or the uplinks of one tier of switches.
struct LinkSet {
  std::span<const int> link_of;  ///< For each place.
  int link_count;
  double slowness;  ///< Its time for a byte, over a network card's.
};

/// 0, 1, 2 and so on, as for places that have a link each.
std::vector<int> first_numbers(int count);

/// The model of load. Places, such as nodes or slots, each lie behind one link of every set, and a
/// link carries what its places exchange with the others.
class LinkLoads {
 public:
  LinkLoads() = default;
  LinkLoads(int place_count, std::span<const LinkSet> sets);

  int set_count() const { return static_cast<int>(slowness_.size()); }
  double slowness(int set) const { return slowness_[set]; }

  /// Links are numbered through all sets, the first set's first.
  int link_of(int place, int set) const { return links_of(place)[set]; }
  Load load(int link) const { return loads_[link]; }
  std::span<const Load> loads_of(int set) const {
    return {loads_.data() + first_link_[set], loads_.data() + first_link_[set + 1]};
  }

  /// Of the set's busiest link, in the bytes that a network card would move meanwhile.
  double time(int set) const;

  /// Whether the loads are the same, but for rounding: for checking running totals.
  bool agrees_with(const LinkLoads& recount) const;

  /// Adds what `a` exchanges with `b`. Negative amounts take it away.
  void add_flow(int a, int b, Load flow) {
    for (int set = 0; set < set_count(); ++set) {
      const int near = link_of(a, set);
      const int far = link_of(b, set);
      if (near == far) continue;
      loads_[near] = loads_[near] + flow;
      loads_[far] = loads_[far] + Load{flow.both, -flow.surplus};
    }
  }
  void add_to_link(int link, Load load) { loads_[link] = loads_[link] + load; }

  /// The same loads for some sets and places, which are numbered anew. Only the links of the first
  /// `own` places are kept, in their order; all other places share one idle link in each set.
  LinkLoads restricted(std::span<const int> sets, std::span<const int> places, int own) const;

  /// A shift is weighed before it is made. It takes a sender, whose traffic is `own` in all, from
  /// one place to another. For an exchange, subtract the other sender and its partners.
  void begin_shift(int from, int to, Load own);

  /// Says that `weight` of the sender's traffic is with a place.
  void add_partner(int place, float weight) {
    const int* __restrict theirs = links_of(place);
    const int* __restrict from = links_of(from_);
    const int* __restrict to = links_of(to_);
    float* __restrict behind_from = behind_from_.data();
    float* __restrict behind_to = behind_to_.data();
    for (int set = 0, end = stride_ & -lane_count; set < end; ++set) {
      behind_from[set] += theirs[set] == from[set] ? weight : 0;
      behind_to[set] += theirs[set] == to[set] ? weight : 0;
    }
  }

  /// Calls visit(set, link, load after the shift) for the links that it changes, from a set on.
  template <class Visit>
  void for_each_change(int first_set, Visit visit) const {
    for (int set = first_set; set < set_count(); ++set) {
      const int left = link_of(from_, set);
      const int entered = link_of(to_, set);
      if (left == entered) continue;
      visit(set, left, loads_[left] - own_ + Load{2.0 * behind_from_[set]});
      visit(set, entered, loads_[entered] + own_ - Load{2.0 * behind_to_[set]});
    }
  }

  void make_shift() {
    for_each_change(0, [&](int /*set*/, int link, Load load) { loads_[link] = load; });
  }

  void serialize(auto& archive) {
    archive(stride_, links_, first_link_, slowness_, loads_, behind_from_, behind_to_);
  }

 private:
  /// A place's links are padded to whole vector registers.
  static constexpr int lane_count = 4;

  const int* links_of(int place) const { return &links_[static_cast<size_t>(place) * stride_]; }

  int stride_ = 0;
  std::vector<int> links_;  ///< By place and set.
  std::vector<int> first_link_{0};
  std::vector<double> slowness_;
  std::vector<Load> loads_;

  int from_ = 0;
  int to_ = 0;
  Load own_;
  std::vector<float> behind_from_;  ///< By set: the sender's weight towards the link it leaves.
  std::vector<float> behind_to_;
};

}  // namespace toporank
