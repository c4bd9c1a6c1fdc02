#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <numeric>

#include "model/random.hpp"
#include "search/bisection_order.hpp"
#include "search/refiners.hpp"

namespace toporank {
namespace {

/// The node that the contents of each node go to.
using Arrangement = std::vector<int>;

constexpr int epochs = 24;
constexpr int max_tries = 4;
constexpr double first_heat = 0.1;
constexpr double last_heat = 0.01;
constexpr float slower_weight = 6;  ///< Of a layout on which the time would rise.

/// For less than this share of the time, ranks are better left where they are.
constexpr double least_gain = 0.002;

/// Anneals exchanges of nodes' contents. All layouts are judged side by side, as lanes of arrays
/// that the compiler turns into vector code.
class UplinkSearch {
 public:
  UplinkSearch(const Objective& objective, const Graph& ties, int pinned)
      : ties_(ties),
        pinned_(pinned),
        lanes_(static_cast<int>(objective.layouts().size())),
        shape_(objective.problem().machine.shapes()[objective.problem().machine.node_depth()]),
        uplink_(shape_.size() * lanes_),
        degree_(shape_.size()),
        left_(lanes_),
        entered_(lanes_),
        scale_(lanes_),
        weight_(lanes_) {
    for (int node = 0; node < node_count(); ++node) {
      for (const Weight weight : ties.weights(node)) degree_[node] += static_cast<float>(weight);
    }
    const double busiest = *std::max_element(degree_.begin(), degree_.end());
    for (int lane = 0; lane < lanes_; ++lane) {
      const SwitchLayout& layout = objective.layouts()[lane];
      for (int node = 0; node < node_count(); ++node)
        uplink_[static_cast<size_t>(node) * lanes_ + lane] =
            first_uplink_.back() + layout.switch_of_node[node];
      first_uplink_.push_back(first_uplink_.back() + layout.switch_count);
      floor_.push_back(static_cast<float>(busiest * objective.uplink_capacity(lane)));
      ceiling_.push_back(static_cast<float>(objective.uplink_ceiling(lane)));
    }
  }

  /// The mean logarithm of the times, which is lower for a better arrangement.
  double badness_of(const Arrangement& arrangement) {
    adopt(arrangement);
    return take_stock();
  }

  /// Whether it is slower than launch order on some layout, but only a little.
  bool nearly_fits(const Arrangement& arrangement) {
    badness_of(arrangement);
    float most = 0;
    for (int lane = 0; lane < lanes_; ++lane)
      most = std::max(most, 1 / (scale_[lane] * ceiling_[lane]));
    return most > 1.0001F && most < 1.15F;
  }

  /// Looks at about `visits` arcs.
  Arrangement anneal(const Arrangement& start, std::int64_t visits, std::uint64_t seed) {
    Random random(seed);
    Arrangement best = start;
    double least_badness = badness_of(start);
    for (int epoch = 0; epoch < epochs; ++epoch) {
      const double heat = first_heat * std::pow(last_heat / first_heat, epoch / (epochs - 1.0));
      const auto temperature = static_cast<float>(heat * lanes_ / node_count());
      for (std::int64_t left = visits / epochs; left > 0; --left) {
        const int a = random.below(node_count());
        const int b = partner_for(a, random);
        if (a == b || a == pinned_ || b == pinned_ || shape_[a] != shape_[b]) continue;
        left -= ties_.degree(a) + ties_.degree(b) + 8;
        const float luck = -std::log(static_cast<float>(1 + random.below(1024)) / 1025);
        if (weigh_exchange(a, b) < temperature * luck) exchange(a, b);
      }
      if (const double badness = take_stock(); badness < least_badness) {
        least_badness = badness;
        best = node_of_;
      }
    }
    assert(std::abs(take_stock() - badness_of(Arrangement(node_of_))) < 1e-2);
    return best;
  }

 private:
  int node_count() const { return static_cast<int>(shape_.size()); }
  const int* uplinks_of(int contents) const {
    return &uplink_[static_cast<size_t>(node_of_[contents]) * lanes_];
  }

  static float strain(float share) {
    const float square = share * share;
    return square * square * square * square;
  }

  void adopt(const Arrangement& arrangement) {
    node_of_ = arrangement;
    contents_of_.resize(node_count());
    load_.assign(first_uplink_.back(), 0);
    for (int contents = 0; contents < node_count(); ++contents) {
      contents_of_[node_of_[contents]] = contents;
      std::fill(left_.begin(), left_.end(), degree_[contents]);
      add_pull(contents, -1, uplinks_of(contents), uplinks_of(contents));
      for (int lane = 0; lane < lanes_; ++lane) load_[uplinks_of(contents)[lane]] += left_[lane];
    }
  }

  /// Sets each lane's scale and weight so that a change in strain is one in the logarithm of its
  /// time, and returns the badness.
  double take_stock() {
    double badness = 0;
    for (int lane = 0; lane < lanes_; ++lane) {
      const std::span loads(&load_[first_uplink_[lane]],
                            first_uplink_[lane + 1] - first_uplink_[lane]);
      const float peak =
          std::max({1.0F, floor_[lane], *std::max_element(loads.begin(), loads.end())});
      scale_[lane] = 1 / peak;
      float strains = strain(floor_[lane] / peak);
      for (const float load : loads) strains += strain(load / peak);
      const bool is_slower = peak > ceiling_[lane] * 1.0001F;
      weight_[lane] = (is_slower ? slower_weight : 1) / (8 * std::max(strains, 1.0F));
      badness +=
          std::log(peak) + (is_slower ? 0.1 + slower_weight * std::log(peak / ceiling_[lane]) : 0);
    }
    return badness / lanes_;
  }

  /// What lies next to one of its neighbours, or next to itself.
  int partner_for(int contents, Random& random) const {
    const int degree = ties_.degree(contents);
    const int anchor = degree == 0 || random.below(4) == 0
                           ? contents
                           : ties_.neighbours(contents)[random.below(degree)];
    const int reach = 1 << random.below(4);
    return contents_of_[std::clamp(node_of_[anchor] - reach + random.below(2 * reach + 1), 0,
                                   node_count() - 1)];
  }

  /// Adds the weights of `contents` towards the switches `from` to left_, and takes those towards
  /// `to` from entered_.
  void add_pull(int contents, float factor, const int* __restrict from, const int* __restrict to) {
    float* __restrict left = left_.data();
    float* __restrict entered = entered_.data();
    ties_.for_each_arc(contents, [&](int other, Weight weight) {
      const int* __restrict theirs = uplinks_of(other);
      const float pull = factor * static_cast<float>(weight);
      for (int lane = 0; lane < lanes_; ++lane) {
        left[lane] += theirs[lane] == from[lane] ? pull : 0;
        entered[lane] -= theirs[lane] == to[lane] ? pull : 0;
      }
    });
  }

  /// Leaves the changes to the loads of the switches of `a` and of `b` in left_ and entered_.
  float weigh_exchange(int a, int b) {
    const int* from = uplinks_of(a);
    const int* to = uplinks_of(b);
    const auto neighbours = ties_.neighbours(a);
    const auto found = std::lower_bound(neighbours.begin(), neighbours.end(), b);
    const float between = found != neighbours.end() && *found == b
                              ? static_cast<float>(ties_.weights(a)[found - neighbours.begin()])
                              : 0;
    std::fill(left_.begin(), left_.end(), degree_[b] - degree_[a] + 2 * between);
    std::fill(entered_.begin(), entered_.end(), degree_[a] - degree_[b] + 2 * between);
    add_pull(a, 2, from, to);
    add_pull(b, -2, from, to);
    float change = 0;
    for (int lane = 0; lane < lanes_; ++lane) {
      if (from[lane] == to[lane]) continue;
      const auto growth = [&](int uplink, float added) {
        return strain((load_[uplink] + added) * scale_[lane]) -
               strain(load_[uplink] * scale_[lane]);
      };
      change +=
          weight_[lane] * (growth(from[lane], left_[lane]) + growth(to[lane], entered_[lane]));
    }
    return change;
  }

  void exchange(int a, int b) {
    for (int lane = 0; lane < lanes_; ++lane) {
      if (uplinks_of(a)[lane] == uplinks_of(b)[lane]) continue;
      load_[uplinks_of(a)[lane]] += left_[lane];
      load_[uplinks_of(b)[lane]] += entered_[lane];
    }
    std::swap(contents_of_[node_of_[a]], contents_of_[node_of_[b]]);
    std::swap(node_of_[a], node_of_[b]);
  }

  const Graph& ties_;
  int pinned_;
  int lanes_;
  std::vector<int> shape_;
  std::vector<int> uplink_;  ///< By node and lane: the index of its switch's load.
  std::vector<int> first_uplink_{0};
  std::vector<float> degree_;
  std::vector<float> left_;
  std::vector<float> entered_;
  std::vector<float> scale_;
  std::vector<float> weight_;
  std::vector<float> floor_;    ///< A load below this waits for the busiest node.
  std::vector<float> ceiling_;  ///< A load above this is slower than launch order.
  std::vector<float> load_;
  Arrangement node_of_;
  std::vector<int> contents_of_;
};

/// Lays the contents along the nodes, each on the next node of its shape.
Arrangement along(const std::vector<int>& contents, std::span<const int> nodes,
                  const std::vector<int>& shape, int pinned) {
  std::map<int, std::vector<int>> free;
  for (size_t i = nodes.size(); i-- > 0;) {
    if (nodes[i] != pinned) free[shape[nodes[i]]].push_back(nodes[i]);
  }
  Arrangement arrangement(contents.size(), pinned);
  for (const int each : contents) {
    if (each == pinned) continue;
    arrangement[each] = free[shape[each]].back();
    free[shape[each]].pop_back();
  }
  return arrangement;
}

/// The nodes by where their contents were launched, which keeps what was good about long runs.
std::vector<int> in_launch_order(const Problem& problem, const Placement& placement) {
  const Level& nodes = problem.machine.nodes();
  std::vector<double> mean_home(nodes.group_count());
  for (Vertex v = 0; v < placement.size(); ++v) {
    const int node = nodes.group(placement.slot_of(v));
    mean_home[node] += 1.0 * index_of(problem.launch.slot_of(v)) / nodes.size(node);
  }
  std::vector<int> order(mean_home.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return mean_home[a] < mean_home[b]; });
  return order;
}

}  // namespace

Placement order_nodes(const Objective& objective, const Placement& placement,
                      Workers& /*workers*/) {
  const Problem& problem = objective.to_solve();
  const Options& options = objective.options();
  const Level& nodes = problem.machine.nodes();
  if (problem.keep_nodes || objective.layouts().empty()) return placement;
  Partition node_of(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v) node_of[v] = nodes.group(placement.slot_of(v));
  const Graph ties = problem.traffic.contracted(node_of, nodes.group_count());
  const int pinned = problem.pin_first ? node_of[0] : -1;
  UplinkSearch search(objective, ties, pinned);

  Arrangement as_is(nodes.group_count());
  std::iota(as_is.begin(), as_is.end(), 0);
  const double badness_before = search.badness_of(as_is);
  Arrangement start = as_is;
  const std::vector<int> shape = problem.machine.shapes()[problem.machine.node_depth()];
  const bool goes_by_names = !problem.nodes_by_name.empty() && !problem.machine.knows_switches();
  const auto line = goes_by_names ? problem.nodes_by_name : std::span<const int>(as_is);
  const Vertex first = pinned == line.front() ? pinned : -1;
  for (const Arrangement& other :
       {along(in_launch_order(problem, placement), as_is, shape, pinned),
        along(bisection_order(ties, first, options.seed), line, shape, pinned)}) {
    if (search.badness_of(other) < search.badness_of(start)) start = other;
  }
  // A known layout has few lanes, so it gets more visits for the same work.
  const std::int64_t visits_per_node = problem.machine.knows_switches() ? 4000 : 1500;
  const std::int64_t visits =
      visits_per_node * scaled_by(options.effort, 64) * std::min(nodes.group_count(), 1024);
  Arrangement best = search.anneal(start, visits, options.seed);
  // A placement that is slower on one layout is refused, so a near miss is worth more tries.
  for (int tries = 1; tries < max_tries && search.nearly_fits(best); ++tries) {
    Arrangement other =
        search.anneal(tries % 2 == 0 ? best : start, visits, mix(options.seed, tries));
    if (search.badness_of(other) < search.badness_of(best)) best = std::move(other);
  }
  if (search.badness_of(best) > badness_before - least_gain) return placement;

  std::vector<Slot> slots(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v)
    slots[v] = Slot{index_of(placement.slot_of(v)) - nodes.first_slot[node_of[v]] +
                    nodes.first_slot[best[node_of[v]]]};
  return Placement(std::move(slots));
}

}  // namespace toporank
