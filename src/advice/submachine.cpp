#include "advice/submachine.hpp"

#include <utility>

namespace toporank {

Placement Submachine::placement(const SlotList& slot_of_rank) const {
  constexpr Slot taken{-1};
  std::vector<Slot> tree_slot_of(slots_.back() + 1, taken);
  for (int i = 0; i < std::ssize(slots_); ++i) tree_slot_of[slots_[i]] = located_.launch.slot_of(i);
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
