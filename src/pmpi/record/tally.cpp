#include "pmpi/record/tally.hpp"

#include <bit>

namespace toporank::traffic_counter {

void Tally::keep_for_each_start(MPI_Request request) {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock_requests();
  for_each_start_ = &ledger.persistent[request];
  for_each_start_->clear();
}

void Tally::look_up(int rank, RecentPeer& entry) const {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  entry = {handle_, rank + 1, Peers::handles_freed,
           Peers::of(handle_, ledger.counters).link_to(rank)};
}

Peers& Tally::peers() const {
  RecentGroup& entry = recent_.groups[spread(handle_.comm) % recent_.groups.size()];
  if (entry.peers && entry.handle == handle_ &&
      entry.handles_freed == Peers::handles_freed.load(std::memory_order_relaxed))
    return *entry.peers;
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  entry = {handle_, Peers::handles_freed, &Peers::of(handle_, ledger.counters)};
  return *entry.peers;
}

void Tally::note(Peers& group, Collective kind, int root, Weight bytes) {
  // MPI returns at once from any other collective that has no data.
  if (group.size() == 1 ||
      (bytes == 0 && kind != Collective::barrier && kind < Collective::alltoallv))
    return;
  const CallClass calls{kind, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes))),
                        root};
  CallCounter* counter = group.last_counter_if(calls);
  if (!counter) {
    const auto lock = Ledger::instance().lock();
    counter = group.counter_for(calls);
  }
  if (!counter) return;
  add(counter->calls, 1);
  add(counter->bytes, bytes);
}

const std::vector<Link*>& Tally::links(const std::vector<Link*>& (Peers::*which)()) const {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  return (Peers::of(handle_, ledger.counters).*which)();
}

}  // namespace toporank::traffic_counter
