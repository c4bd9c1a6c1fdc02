#pragma once

#include "advice/allocation.hpp"
#include "hardware/switches.hpp"

namespace toporank {

/// The machine that some of an allocation's slots form. Its tree numbers them anew, depth first.
class Submachine {
 public:
  /// `slots` are in ascending order.
  Submachine(const Allocation& allocation, SlotList slots)
      : slots_(std::move(slots)),
        located_(
            machine_of(allocation.locations(slots_), allocation.nodes(), allocation.switches())) {}

  const Machine& machine() const { return located_.machine; }
  int number_of(Slot tree_slot) const { return slots_[located_.launch.vertex_in(tree_slot)]; }

  /// Slots that no rank has go to vertices past the last rank.
  Placement placement(const SlotList& slot_of_rank) const;
  SlotList slots(const Placement& placement, int ranks) const;

 private:
  SlotList slots_;
  Located located_;  ///< Its processes are positions in `slots_`.
};

}  // namespace toporank
