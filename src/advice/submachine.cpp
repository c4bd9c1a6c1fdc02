#include "advice/submachine.hpp"

#include "hardware/switches.hpp"

namespace toporank {

Submachine::Submachine(const Allocation& allocation, SlotList slots)
    : Submachine(allocation, std::move(slots), {}) {}

Submachine::Submachine(const Allocation& allocation, SlotList&& slots,
                       std::vector<Slot>&& tree_slots)
    : slots_(std::move(slots)),
      machine_(Machine::over(allocation.locations(slots_), allocation.switches(), tree_slots)),
      index_of_slot_(std::move(tree_slots)) {
  std::vector<std::string> names;
  for (int node = 0; node < machine_.nodes().group_count(); ++node)
    names.push_back(
        allocation.nodes()[allocation.node_of(number_of(Slot{machine_.nodes().first_slot[node]}))]
            .host);
  nodes_by_name_ = order_by_name(names);
}

Placement Submachine::placement(const SlotList& slot_of_rank) const {
  constexpr Slot taken{-1};
  std::vector<Slot> tree_slot_of(slots_.back() + 1, taken);
  for (int i = 0; i < std::ssize(slots_); ++i) tree_slot_of[slots_[i]] = index_of_slot_.slot_of(i);
  std::vector<Slot> tree_slots;
  tree_slots.reserve(slots_.size());
  for (const int slot : slot_of_rank)
    tree_slots.push_back(std::exchange(tree_slot_of.at(slot), taken));
  for (const Slot tree_slot : tree_slot_of) {
    if (tree_slot != taken) tree_slots.push_back(tree_slot);
  }
  return Placement(std::move(tree_slots));
}

SlotList Submachine::slots(const Placement& placement, int ranks) const {
  SlotList result(ranks);
  for (int rank = 0; rank < ranks; ++rank) result[rank] = number_of(placement.slot_of(rank));
  return result;
}

}  // namespace toporank
