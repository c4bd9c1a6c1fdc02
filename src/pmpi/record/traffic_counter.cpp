#include "pmpi/record/traffic_counter.hpp"

#include <algorithm>

#include "runtime/channel.hpp"

namespace toporank::traffic_counter {
namespace {

bool is_on() { return Ledger::is_on.load(std::memory_order_relaxed); }

/// MPI_Start may give a request a new handle.
void started(const MPI_Request* before, const MPI_Request* after, int count) {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  for (int i = 0; i < count; ++i) {
    const auto found = ledger.persistent.find(before[i]);
    if (found == ledger.persistent.end()) continue;
    for (const Increment& increment : found->second) Ledger::add(increment);
    if (after[i] == before[i]) continue;
    auto entry = ledger.persistent.extract(found);
    entry.key() = after[i];
    ledger.persistent.insert(std::move(entry));
  }
}

}  // namespace

Ledger& Ledger::instance() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

void start() {
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&level);
  Ledger::is_threaded = level == MPI_THREAD_MULTIPLE;
  Ledger::is_on = true;
}

Counts stop() {
  Ledger::is_on = false;
  if (Ledger::is_spoilt) throw std::bad_alloc();
  const int rank = Channel(MPI_COMM_WORLD).rank();
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  std::vector<int> peers;
  for (const auto& [peer, link] : ledger.links) peers.push_back(peer);
  std::sort(peers.begin(), peers.end());
  Counts counts;
  for (const int peer : peers) {
    const Link& link = ledger.links[peer];
    if (link.sent > 0) counts.sent.push_back({rank, peer, link.sent});
    if (link.fetched > 0) counts.fetched.push_back({peer, rank, link.fetched});
    if (link.estimated > 0) counts.estimated.push_back({rank, peer, link.estimated});
    if (link.declared > 0) counts.declared.push_back({rank, peer, link.declared});
  }
  return counts;
}

void declare_graph(MPI_Comm graph) try {
  if (!is_on() || graph == MPI_COMM_NULL) return;
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  Peers::of(on_comm(graph), ledger.links).declare_graph();
} catch (const std::exception&) {
  Ledger::is_spoilt = true;
}

int control(int (*next)(int), int level) {
  Ledger::is_paused = level == 0;
  return next(level);
}

int start_one(int (*next)(MPI_Request*), MPI_Request* request) {
  if (!is_on() || !request) return next(request);
  MPI_Request before = *request;
  const int status = next(request);
  if (status == MPI_SUCCESS) started(&before, request, 1);
  return status;
}

int start_all(int (*next)(int, MPI_Request*), int count, MPI_Request* requests) {
  if (!is_on() || !requests || count <= 0) return next(count, requests);
  std::vector<MPI_Request> before;
  try {
    before.assign(requests, requests + count);
  } catch (const std::bad_alloc&) {
    Ledger::is_spoilt = true;
  }
  const int status = next(count, requests);
  if (status == MPI_SUCCESS) started(before.data(), requests, static_cast<int>(before.size()));
  return status;
}

int free_request(int (*next)(MPI_Request*), MPI_Request* request) {
  if (is_on() && request) {
    Ledger& ledger = Ledger::instance();
    const auto lock = ledger.lock();
    ledger.persistent.erase(*request);
  }
  return next(request);
}

}  // namespace toporank::traffic_counter
