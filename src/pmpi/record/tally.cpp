#include "pmpi/record/tally.hpp"

namespace toporank::traffic_counter {

void Tally::keep_for_each_start(MPI_Request request) {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  for_each_start_ = &ledger.persistent[request];
  for_each_start_->clear();
}

void Tally::look_up(int rank, RecentPeer& entry) const {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  entry = {handle_, rank + 1, Peers::handles_freed, Peers::of(handle_, ledger.links).link_to(rank)};
}

const Peers& Tally::peers() const {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  return Peers::of(handle_, ledger.links);
}

const std::vector<Link*>& Tally::links(const std::vector<Link*>& (Peers::*which)()) const {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  return (Peers::of(handle_, ledger.links).*which)();
}

}  // namespace toporank::traffic_counter
