#include <set>

#include "search/refiners.hpp"

namespace toporank {
namespace {

/// Each of the two steps may look at every edge about this often.
constexpr std::int64_t visits_per_edge = 3;
constexpr std::int64_t max_visits = 1 << 20;

class Settler {
 public:
  Settler(const Objective& objective, Placement& placement)
      : objective_(objective),
        problem_(objective.problem()),
        graph_(problem_.traffic.graph()),
        nodes_(problem_.machine.nodes()),
        placement_(placement),
        load_(objective.quick_score(placement).node_load),
        loads_(load_.begin(), load_.end()) {}

  void relieve_busiest_node() {
    refill_budget();
    while (budget_ > 0 && relieve(static_cast<int>(std::max_element(load_.begin(), load_.end()) -
                                                   load_.begin()))) {
      budget_ -= nodes_.group_count();
    }
  }

  void send_home() {
    refill_budget();
    for (bool progress = true; progress;) {
      progress = false;
      for (Vertex v = 0; v < placement_.size() && budget_ > 0; ++v) {
        const Vertex occupant = placement_.vertex_in(problem_.launch.slot_of(v));
        if (occupant != v && try_swap(v, occupant, *loads_.rbegin())) progress = true;
      }
    }
  }

 private:
  void refill_budget() {
    budget_ =
        std::min(max_visits, visits_per_edge * (graph_.edge_count() + placement_.size() + 2000));
  }
  int node_of(Vertex v) const { return nodes_.group(placement_.slot_of(v)); }

  /// Tries the node's vertices against the outsiders that talk to it.
  bool relieve(int node) {
    std::set<Vertex> outsiders;
    std::vector<Vertex> border;
    for (int slot = nodes_.first_slot[node]; slot < nodes_.first_slot[node + 1]; ++slot) {
      const Vertex v = placement_.vertex_in(Slot{slot});
      budget_ -= graph_.degree(v) + 1;
      for (const Vertex u : graph_.neighbours(v)) {
        if (node_of(u) == node) continue;
        outsiders.insert(u);
        if (border.empty() || border.back() != v) border.push_back(v);
      }
    }
    for (const Vertex v : border) {
      for (const Vertex u : outsiders) {
        if (budget_ <= 0) return false;
        if (try_swap(v, u, load_[node] - 1)) return true;
      }
    }
    return false;
  }

  /// Swaps unless the cost would rise or one of the two nodes would carry more than `max_load`.
  bool try_swap(Vertex a, Vertex b, Weight max_load) {
    if (problem_.pin_first && (a == 0 || b == 0)) return false;
    budget_ -= graph_.degree(a) + graph_.degree(b) + 1;
    const int node_a = node_of(a);
    const int node_b = node_of(b);
    if (objective_.swap_cost(placement_, a, b) > 0) return false;
    Cost load_a = load_[node_a];
    Cost load_b = load_[node_b];
    const auto weigh = [&](Vertex mover, Vertex other, Cost& left, Cost& entered) {
      graph_.for_each_arc(mover, [&](Vertex v, Weight weight) {
        if (v == other || node_a == node_b) return;
        left += node_of(v) == node_of(mover) ? weight : -weight;
        entered += node_of(v) == node_of(other) ? -weight : weight;
      });
    };
    weigh(a, b, load_a, load_b);
    weigh(b, a, load_b, load_a);
    if (std::max(load_a, load_b) > max_load) return false;
    placement_.swap(a, b);
    set_load(node_a, static_cast<Weight>(load_a));
    set_load(node_b, static_cast<Weight>(load_b));
    return true;
  }

  void set_load(int node, Weight load) {
    loads_.erase(loads_.find(load_[node]));
    loads_.insert(load_[node] = load);
  }

  const Objective& objective_;
  const Problem& problem_;
  const Graph& graph_;
  const Level& nodes_;
  Placement& placement_;
  std::vector<Weight> load_;
  std::multiset<Weight> loads_;
  std::int64_t budget_ = 0;
};

}  // namespace

Placement settle(const Objective& objective, const Placement& placement, Workers& /*workers*/) {
  Placement settled = placement;
  Settler settler(objective, settled);
  if (!objective.problem().keep_nodes) settler.relieve_busiest_node();
  settler.send_home();
  return settled;
}

}  // namespace toporank
