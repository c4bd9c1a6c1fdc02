#include <algorithm>
#include <cassert>
#include <cmath>

#include "model/random.hpp"
#include "search/refiners.hpp"

namespace toporank {
namespace {

constexpr int epochs = 32;
constexpr size_t max_layouts = 6;
constexpr double uplink_weight = 2;
constexpr double slower_weight = 8;  ///< Of the uplinks of a layout on which the time would rise.

/// A link counts as busy from this share of the busiest of its kind.
constexpr double busy_share = 0.96;

std::vector<const SwitchLayout*> pointers_to(const Objective& objective,
                                             const std::vector<size_t>& layouts) {
  std::vector<const SwitchLayout*> pointers;
  for (const size_t layout : layouts) pointers.push_back(&objective.layouts()[layout]);
  return pointers;
}

/// Descends on a sum of the links' times to the sixteenth power, which the busiest dominate.
class LinkSearch {
 public:
  LinkSearch(const Objective& objective, const Placement& placement)
      : objective_(objective),
        problem_(objective.to_solve()),
        graph_(problem_.traffic.graph()),
        placement_(placement),
        watched_(objective.tightest_layouts(objective.score(placement).times, max_layouts)),
        links_(problem_.machine, objective.options(), problem_.traffic.background(),
               pointers_to(objective, watched_)),
        scale_(links_.sets().size()),
        weight_(links_.sets().size(), 1),
        random_(objective.options().seed) {
    links_.add(problem_.traffic, placement);
    for (const LinkSet& set : links_.sets()) last_swap_.emplace_back(set.loads.size());
  }

  /// Looks at about `visits` arcs, or fewer if swaps have ceased to help.
  Placement run(std::int64_t visits) && {
    for (int epoch = 0, idle = 0; epoch < epochs && idle < 3; ++epoch) {
      const std::vector<Slot> busy = take_stock();
      ++idle;
      for (std::int64_t left = visits / epochs; left > 0 && !busy.empty(); --left) {
        const Vertex a = placement_.vertex_in(busy[random_.below(static_cast<int>(busy.size()))]);
        const Vertex b = partner_for(a);
        if (!may_swap(a, b)) continue;
        left -= graph_.degree(a) + graph_.degree(b);
        if (try_swap(a, b)) idle = 0;
      }
    }
    assert(agrees_with_a_recount());
    return std::move(placement_);
  }

 private:
  struct Change {
    int set;
    int link;
    Duplex before;
  };

  /// Measures each set against its own time, if that is what an exchange may wait for, and returns
  /// the slots that load a busy link.
  std::vector<Slot> take_stock() {
    const Times times = links_.times();
    const double flat = std::max(times.flat(), 1e-9);
    inside_is_busy_ = times.inside >= busy_share * flat;
    for (int set = 0; set < std::ssize(scale_); ++set) {
      const LinkSet& links = links_.sets()[set];
      const int watched = set - links_.first_uplink_set();
      const double taper = watched < 0 ? 1 : objective_.steepest_taper(watched_[watched]);
      const double time = std::max(flat, taper * links.time());
      scale_[set] = taper * links.slowness / time;
      if (watched < 0) continue;
      const bool is_slower =
          time > objective_.tapered_time(objective_.launch().times, watched_[watched]);
      weight_[set] = is_slower ? slower_weight : uplink_weight;
    }
    std::vector<Slot> busy;
    for (int index = 0; index < placement_.size(); ++index) {
      bool is_busy = false;
      links_.for_each_link_of(Slot{index}, [&](int set, int link) {
        is_busy |= links_.sets()[set].loads[link].peak() * scale_[set] >= busy_share;
      });
      if (is_busy) busy.push_back(Slot{index});
    }
    return busy;
  }

  Vertex any_neighbour(Vertex v) {
    return graph_.degree(v) == 0 ? random_.below(placement_.size())
                                 : graph_.neighbours(v)[random_.below(graph_.degree(v))];
  }

  /// One that lies on the node of a neighbour: near that neighbour, or near another of this node.
  Vertex partner_for(Vertex a) {
    const Level& nodes = problem_.machine.nodes();
    const auto any_beside = [&](Vertex v) {
      const int node = nodes.group(placement_.slot_of(v));
      return placement_.vertex_in(Slot{nodes.first_slot[node] + random_.below(nodes.size(node))});
    };
    switch (random_.below(3)) {
      case 0: return any_beside(any_neighbour(a));
      case 1: return any_neighbour(any_beside(a));
      default: return any_neighbour(any_neighbour(a));
    }
  }

  bool may_swap(Vertex a, Vertex b) const {
    const Level& nodes = problem_.machine.nodes();
    const Slot from = placement_.slot_of(a);
    const Slot to = placement_.slot_of(b);
    if (a == b || (problem_.pin_first && (a == 0 || b == 0))) return false;
    if (nodes.group(from) != nodes.group(to)) return !problem_.keep_nodes;
    // Inside a node a swap helps only if that changes cards, or if the node's own links are busy.
    return links_.card_of(from) != links_.card_of(to) || inside_is_busy_;
  }

  double strain(int set, Duplex load) const {
    double sum = 0;
    for (double power : {load.out * scale_[set], load.in * scale_[set]}) {
      for (int squaring = 0; squaring < 4; ++squaring) power *= power;
      sum += power;
    }
    return weight_[set] * sum;
  }

  bool try_swap(Vertex a, Vertex b) {
    ++swaps_;
    changes_.clear();
    const auto note = [&](int set, int link) {
      if (std::exchange(last_swap_[set][link], swaps_) != swaps_)
        changes_.push_back({set, link, links_.sets()[set].loads[link]});
    };
    const auto load_links = [&](double sign) {
      for (const Vertex v : {a, b}) {
        graph_.for_each_flow(v, [&](Vertex u, double sent, double received) {
          if (v == a || u != a)
            links_.add(placement_.slot_of(v), placement_.slot_of(u), {sign * sent, sign * received},
                       note);
        });
      }
    };
    load_links(-1);
    placement_.swap(a, b);
    load_links(1);
    double change = 0;
    for (const auto& [set, link, before] : changes_)
      change += strain(set, links_.sets()[set].loads[link]) - strain(set, before);
    if (change < -1e-3) return true;
    placement_.swap(a, b);
    for (const auto& [set, link, before] : changes_) links_.sets()[set].loads[link] = before;
    return false;
  }

  [[maybe_unused]] bool agrees_with_a_recount() const {
    const double recounted = objective_.score(placement_).times.flat();
    return std::abs(links_.times().flat() - recounted) <= 1e-6 * objective_.launch().times.flat();
  }

  const Objective& objective_;
  const Problem& problem_;
  const Graph& graph_;
  Placement placement_;
  std::vector<size_t> watched_;
  LinkLoads links_;
  std::vector<double> scale_;
  std::vector<double> weight_;
  Random random_;
  bool inside_is_busy_ = false;
  std::vector<std::vector<std::int64_t>> last_swap_;  ///< That has changed each link.
  std::int64_t swaps_ = 0;
  std::vector<Change> changes_;
};

}  // namespace

Placement relieve_links(const Objective& objective, const Placement& placement,
                        Workers& /*workers*/) {
  const int visits_per_edge = 4 * scaled_by(objective.options().effort, 64);
  const std::int64_t edges =
      std::clamp<std::int64_t>(objective.problem().traffic.edge_count(), 2000, 1 << 18);
  return LinkSearch(objective, placement).run(visits_per_edge * edges);
}

}  // namespace toporank
