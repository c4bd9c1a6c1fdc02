#include "advisor/seating.hpp"

namespace toporank {

Seating::Seating(const Allocation& allocation, SeatList seats)
    : Seating(allocation, std::move(seats), {}) {}

Seating::Seating(const Allocation& allocation, SeatList&& seats, std::vector<Slot>&& slots)
    : seats_(std::move(seats)),
      machine_(Machine::over(allocation.sites(seats_), allocation.switches(), slots)),
      index_of_slot_(std::move(slots)) {}

Placement Seating::placement(const SeatList& seat_of_rank) const {
  constexpr Slot taken{-1};
  std::vector<Slot> slot_of_seat(seats_.back() + 1, taken);
  for (int i = 0; i < std::ssize(seats_); ++i) slot_of_seat[seats_[i]] = index_of_slot_.slot_of(i);
  std::vector<Slot> slots;
  slots.reserve(seats_.size());
  for (const int seat : seat_of_rank) slots.push_back(std::exchange(slot_of_seat.at(seat), taken));
  for (const Slot slot : slot_of_seat) {
    if (slot != taken) slots.push_back(slot);
  }
  return Placement(std::move(slots));
}

SeatList Seating::seats(const Placement& placement, int ranks) const {
  SeatList result(ranks);
  for (int rank = 0; rank < ranks; ++rank) result[rank] = seat_in(placement.slot_of(rank));
  return result;
}

}  // namespace toporank
