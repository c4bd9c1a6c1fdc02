#include "plan/constraints.hpp"

#include <map>
#include <set>

namespace toporank {

bool obeys(const Problem& problem, const Placement& placement) {
  const Constraints& constraints = problem.constraints;
  const Placement& launch = problem.launch;
  const Level& nodes = problem.machine.nodes();
  if (constraints.pins_first && placement.slot_of(0) != launch.slot_of(0)) return false;
  for (Vertex v = 0; v < placement.size(); ++v) {
    const Slot slot = placement.slot_of(v);
    if (constraints.keeps_nodes && nodes.group(slot) != nodes.group(launch.slot_of(v)))
      return false;
    if (!constraints.classes.empty() &&
        constraints.classes[v] != constraints.classes[launch.vertex_in(slot)])
      return false;
  }
  return true;
}

std::vector<std::vector<Vertex>> members_by_class(const Constraints& constraints, int count) {
  std::map<int, std::vector<Vertex>> by_id;
  for (Vertex v = constraints.pins_first ? 1 : 0; v < count; ++v)
    by_id[constraints.classes.empty() ? 0 : constraints.classes[v]].push_back(v);
  std::vector<std::vector<Vertex>> members;
  for (auto& [id, of_class] : by_id) members.push_back(std::move(of_class));
  return members;
}

Placement within_classes(const Problem& problem, const Placement& wanted) {
  const Level& nodes = problem.machine.nodes();
  std::vector<Slot> slots(wanted.size(), problem.launch.slot_of(0));
  for (std::vector<Vertex>& waiting : members_by_class(problem.constraints, wanted.size())) {
    std::set<Slot> free;
    for (const Vertex v : waiting) free.insert(problem.launch.slot_of(v));
    const auto deal = [&](auto choose) {
      std::erase_if(waiting, [&](Vertex v) {
        const auto chosen = choose(v);
        if (chosen == free.end()) return false;
        slots[v] = free.extract(chosen).value();
        return true;
      });
    };
    deal([&](Vertex v) { return free.find(wanted.slot_of(v)); });
    deal([&](Vertex v) {
      const int node = nodes.group(wanted.slot_of(v));
      const auto first = free.lower_bound(Slot{nodes.first_slot[node]});
      return first != free.end() && nodes.group(*first) == node ? first : free.end();
    });
    deal([&](Vertex v) { return free.find(problem.launch.slot_of(v)); });
    deal([&](Vertex) { return free.begin(); });
  }
  return Placement(std::move(slots));
}

std::optional<Placement> in_local_order(const Problem& problem, Placement placement) {
  if (!problem.constraints.keeps_local_order) return placement;
  const Level& nodes = problem.machine.nodes();
  std::vector<std::vector<Slot>> descending(nodes.group_count());
  for (Vertex process = placement.size(); process-- > 0;) {
    const Slot slot = problem.launch.slot_of(process);
    descending[nodes.group(slot)].push_back(slot);
  }
  std::vector<Slot> slots;
  for (Vertex v = 0; v < placement.size(); ++v) {
    std::vector<Slot>& left = descending[nodes.group(placement.slot_of(v))];
    slots.push_back(left.back());
    left.pop_back();
  }
  placement = Placement(std::move(slots));
  return obeys(problem, placement) ? std::optional(std::move(placement)) : std::nullopt;
}

}  // namespace toporank
