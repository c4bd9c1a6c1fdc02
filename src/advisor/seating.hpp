#pragma once

#include "advisor/allocation.hpp"
#include "core/placement.hpp"

namespace toporank {

/// The machine that some of an allocation's seats form, and the way between its slots and them.
class Seating {
 public:
  /// `seats` are in ascending order.
  Seating(const Allocation& allocation, SeatList seats);

  const Machine& machine() const { return machine_; }
  int seat_in(Slot slot) const { return seats_[index_of_slot_.vertex_in(slot)]; }

  /// Seats that no rank has go to vertices past the last rank.
  Placement placement(const SeatList& seat_of_rank) const;
  SeatList seats(const Placement& placement, int ranks) const;

 private:
  Seating(const Allocation& allocation, SeatList&& seats, std::vector<Slot>&& slots);

  SeatList seats_;
  Machine machine_;
  Placement index_of_slot_;  ///< Its vertices are positions in `seats_`.
};

}  // namespace toporank
