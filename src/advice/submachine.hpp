#pragma once

#include "advice/allocation.hpp"
#include "model/placement.hpp"

namespace toporank {

/// The machine that some of an allocation's slots form. Its tree numbers them anew, depth first.
class Submachine {
 public:
  /// `slots` are in ascending order.
  Submachine(const Allocation& allocation, SlotList slots);

  const Machine& machine() const { return machine_; }
  const std::vector<int>& nodes_by_name() const { return nodes_by_name_; }
  int number_of(Slot tree_slot) const { return slots_[index_of_slot_.vertex_in(tree_slot)]; }

  /// Slots that no rank has go to vertices past the last rank.
  Placement placement(const SlotList& slot_of_rank) const;
  SlotList slots(const Placement& placement, int ranks) const;

 private:
  Submachine(const Allocation& allocation, SlotList&& slots, std::vector<Slot>&& tree_slots);

  SlotList slots_;
  Machine machine_;
  Placement index_of_slot_;  ///< Its vertices are positions in `slots_`.
  std::vector<int> nodes_by_name_;
};

}  // namespace toporank
