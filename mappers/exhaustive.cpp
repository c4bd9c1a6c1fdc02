#include "mappers/exhaustive.hpp"

#include <array>
#include <tuple>

namespace toporank {
namespace {

/// Branch and bound: vertices are placed in order, and a partial cost only grows.
class Enumeration {
 public:
  Enumeration(const Problem& problem, const Distances& distances)
      : problem_(problem),
        graph_(problem.traffic.graph()),
        distance_(distances.by_level(problem.machine)),
        slots_(problem.launch.size()),
        best_(problem.launch) {
    const Score launch = score(graph_, problem.machine, distances, problem.launch);
    best_merit_ = {launch.cost, launch.busiest_load(), 0};
    place(0, 0, 0, {}, 0);
  }
  const Placement& best() const { return best_; }

 private:
  using Loads = std::array<Weight, exhaustive_rank_limit>;
  using Merit = std::tuple<Cost, Weight, int>;

  void place(Vertex v, unsigned used, Cost cost, const Loads& loads, int moved) {
    const Merit merit{cost, *std::max_element(loads.begin(), loads.end()), moved};
    if (merit >= best_merit_) return;
    if (v == graph_.vertex_count()) {
      best_merit_ = merit;
      best_ = Placement(slots_);
      return;
    }
    const Level& nodes = problem_.machine.nodes();
    const Slot home = problem_.launch.slot_of(v);
    for (int index = 0; index < graph_.vertex_count(); ++index) {
      const Slot slot{index};
      if ((used >> index & 1) != 0 || (v == 0 && problem_.pin_first && slot != home)) continue;
      if (problem_.keep_nodes && nodes.group(slot) != nodes.group(home)) continue;
      slots_[v] = slot;
      Cost next_cost = cost;
      Loads next_loads = loads;
      graph_.for_each_arc(v, [&](Vertex u, Weight weight) {
        if (u > v) return;
        next_cost += Cost{weight} * distance_[problem_.machine.parting_level(slot, slots_[u])];
        if (nodes.group(slot) == nodes.group(slots_[u])) return;
        next_loads[nodes.group(slot)] += weight;
        next_loads[nodes.group(slots_[u])] += weight;
      });
      place(v + 1, used | 1U << index, next_cost, next_loads, moved + (slot != home));
    }
  }

  const Problem& problem_;
  const Graph& graph_;
  std::vector<Weight> distance_;
  std::vector<Slot> slots_;
  Placement best_;
  Merit best_merit_;
};

}  // namespace

Placement exhaustive_placement(const Problem& problem, const Distances& distances) {
  if (problem.launch.size() > exhaustive_rank_limit) {
    fail(Fault::limit, "the exhaustive mapper takes up to {} ranks, not {}", exhaustive_rank_limit,
         problem.launch.size());
  }
  return Enumeration(problem, distances).best();
}

}  // namespace toporank
