#include "mappers/exhaustive.hpp"

#include <algorithm>

namespace toporank {
namespace {

/// Branch and bound: vertices are placed in order, and a partial score only gets worse. Slots that
/// share their lowest group and their card are alike, so a vertex only chooses among such classes.
class Enumeration {
 public:
  explicit Enumeration(const Objective& objective)
      : objective_(objective),
        problem_(objective.problem()),
        network_(objective.empty_network()),
        links_(objective.empty_node_links()),
        slots_(problem_.launch.size()),
        best_(objective.launch()) {
    for (int index = 0; index < std::ssize(slots_); ++index) {
      const auto traits = [&](int of) {
        return std::pair(problem_.machine.levels().back().group_of[of],
                         links_.cards.link_of(of, 0));
      };
      class_of_.push_back(index > 0 && traits(index) == traits(index - 1) ? class_of_.back()
                                                                          : index);
    }
    Score nothing;
    nothing.node_load.resize(problem_.machine.nodes().group_count());
    if (objective.is_time()) objective.set_times(nothing, times());
    place(0, 0, nothing, 0);
  }

  /// Those who stay in their class keep their slots.
  Placement best() const {
    if (best_slots_.empty()) return problem_.launch;
    Placement placement(best_slots_);
    for (Vertex v = 0; v < placement.size(); ++v) {
      const Slot home = problem_.launch.slot_of(v);
      if (class_of(placement.slot_of(v)) == class_of(home))
        placement.swap(v, placement.vertex_in(home));
    }
    return placement;
  }

 private:
  Times times() const { return links_.added_to(times_on(network_)); }
  int class_of(Slot slot) const { return class_of_[index_of(slot)]; }

  void place(Vertex v, unsigned used, const Score& so_far, int moved) {
    if (objective_.is_better(best_, so_far) ||
        (moved >= best_moved_ && !objective_.is_better(so_far, best_)))
      return;
    if (v == std::ssize(slots_)) {
      best_ = so_far;
      best_moved_ = moved;
      best_slots_ = slots_;
      return;
    }
    const Level& nodes = problem_.machine.nodes();
    const Slot home = problem_.launch.slot_of(v);
    for (int index = 0; index < std::ssize(slots_); ++index) {
      const Slot slot{index};
      const bool is_next_in_class =
          (used >> index & 1) == 0 && (class_of(slot) == index || (used >> (index - 1) & 1) != 0);
      const bool moves = class_of(slot) != class_of(home);
      if (!is_next_in_class || (v == 0 && problem_.constraints.pins_first && moves)) continue;
      if (problem_.constraints.keeps_nodes && nodes.group(slot) != nodes.group(home)) continue;
      slots_[v] = slot;
      load_links(v, 1);
      place(v + 1, used | 1U << index, with(v, so_far), moved + moves);
      load_links(v, -1);
    }
  }

  void load_links(Vertex v, double sign) {
    if (!objective_.is_time()) return;
    const Level& nodes = problem_.machine.nodes();
    objective_.traffic().graph().for_each_flow(v, [&](Vertex u, double sent, double received) {
      if (u > v) return;
      const Load flow = Load::of(sign * sent, sign * received);
      network_.add_flow(nodes.group(slots_[v]), nodes.group(slots_[u]), flow);
      links_.add_flow(slots_[v], slots_[u], flow);
    });
  }

  Score with(Vertex v, Score score) const {
    const Level& nodes = problem_.machine.nodes();
    problem_.traffic.graph().for_each_arc(v, [&](Vertex u, Weight weight) {
      if (u > v) return;
      score.cost += Cost{weight} * objective_.distance(slots_[v], slots_[u]);
      if (nodes.group(slots_[v]) == nodes.group(slots_[u])) return;
      score.node_load[nodes.group(slots_[v])] += weight;
      score.node_load[nodes.group(slots_[u])] += weight;
    });
    score.busiest_node = static_cast<int>(
        std::max_element(score.node_load.begin(), score.node_load.end()) - score.node_load.begin());
    if (objective_.is_time()) objective_.set_times(score, times());
    return score;
  }

  const Objective& objective_;
  const Problem& problem_;
  LinkLoads network_;
  NodeLinks links_;
  std::vector<int> class_of_;  ///< The first slot of each slot's class.
  std::vector<Slot> slots_;
  Score best_;
  int best_moved_ = 0;
  std::vector<Slot> best_slots_;
};

}  // namespace

Proposal propose_exhaustively(const Search& search) {
  const int ranks = search.problem().launch.size();
  if (ranks > presets::most_ranks_to_enumerate)
    fail(Fault::limit, "the exhaustive mapper takes up to {} ranks, not {}",
         presets::most_ranks_to_enumerate, ranks);
  return {
      MapperName::exhaustive, {Enumeration(search.objective).best()}, Proposal::Finish::optimal};
}

}  // namespace toporank
