#include "pmpi/record/traffic_counter.hpp"

#include <algorithm>

#include "hardware/own_cpus.hpp"
#include "model/traffic.hpp"
#include "pmpi/record/mpi_time.hpp"

namespace toporank::traffic_counter {
namespace {

bool is_on() { return Ledger::is_on.load(std::memory_order_relaxed); }

/// MPI_Start may give a request a new handle.
void started(const MPI_Request* before, const MPI_Request* after, int count) {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock_requests();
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

std::vector<GroupCalls> heaviest_groups(const Counters& counters) {
  constexpr size_t max_groups = 256;
  std::multimap<double, GroupCalls, std::greater<>> by_weight;
  for (const auto& [members, classes] : counters.groups) {
    GroupCalls group{members, {}};
    double weight = 0;
    for (const auto& [of, counter] : classes) {
      const Calls calls{of.kind, of.root, counter.calls, counter.bytes};
      if (calls.count > 0) group.calls.push_back(calls);
      weight += static_cast<double>(calls.bytes + bytes_per_message * calls.count);
    }
    if (!group.calls.empty())
      by_weight.emplace(weight * static_cast<double>(members.size()), std::move(group));
    if (by_weight.size() > max_groups) by_weight.erase(std::prev(by_weight.end()));
  }
  std::vector<GroupCalls> groups;
  for (auto& [weight, group] : by_weight) groups.push_back(std::move(group));
  return groups;
}

}  // namespace

Ledger& Ledger::instance() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

void start(MPI_Comm world, CollectiveStyle style, bool may_be_threaded) {
  Ledger& ledger = Ledger::instance();
  PMPI_Comm_rank(world, &ledger.rank);
  PMPI_Comm_group(world, &ledger.counters.world);
  ledger.style = style;
  Ledger::is_threaded = may_be_threaded;
  Ledger::is_on = true;
  mpi_time::start();
}

Share share_so_far() {
  if (Ledger::is_spoilt) throw std::bad_alloc();
  Ledger& ledger = Ledger::instance();
  Share share;
  const auto [wall, in_mpi] = mpi_time::so_far();
  share.counts.times.push_back({ledger.rank, wall, in_mpi, static_cast<int>(own_cpus().size())});
  const auto lock = ledger.lock();
  std::vector<int> peers;
  for (const auto& [peer, link] : ledger.counters.links) peers.push_back(peer);
  std::sort(peers.begin(), peers.end());
  for (const int peer : peers) {
    const Link& link = ledger.counters.links[peer];
    if (link.sent > 0 || link.messages > 0)
      share.counts.flows.push_back({ledger.rank, peer, link.sent, link.messages});
    if (link.fetches > 0) share.fetched.push_back({peer, ledger.rank, link.fetched, link.fetches});
    if (link.declared > 0) share.declared.push_back({ledger.rank, peer, link.declared, 0});
  }
  share.counts.groups = heaviest_groups(ledger.counters);
  return share;
}

void stop() {
  Ledger::is_on = false;
  PMPI_Group_free(&Ledger::instance().counters.world);
}

void declare_graph(MPI_Comm graph) try {
  if (!is_on() || graph == MPI_COMM_NULL) return;
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  Peers::of(on_comm(graph), ledger.counters).declare_graph();
} catch (const std::exception&) {
  Ledger::is_spoilt = true;
}

int split_by_type(decltype(&PMPI_Comm_split_type) next, MPI_Comm comm, int type, int key,
                  MPI_Info info, MPI_Comm* result) {
  const int status = next(comm, type, key, info, result);
  if (status != MPI_SUCCESS || !is_on() || *result == MPI_COMM_NULL) return status;
  try {
    Ledger& ledger = Ledger::instance();
    const auto lock = ledger.lock();
    Peers::of(on_comm(*result), ledger.counters).ignore_collectives();
  } catch (const std::exception&) {
    Ledger::is_spoilt = true;
  }
  return status;
}

int control(int (*next)(int), int level) {
  Ledger::is_paused = level == 0;
  return next(level);
}

int start_one(int (*next)(MPI_Request*), MPI_Request* request) {
  if (!is_on() || !request) return next(request);
  const mpi_time::Timed timed;
  MPI_Request before = *request;
  const int status = next(request);
  if (status == MPI_SUCCESS) started(&before, request, 1);
  return status;
}

int start_all(int (*next)(int, MPI_Request*), int count, MPI_Request* requests) {
  if (!is_on() || !requests || count <= 0) return next(count, requests);
  const mpi_time::Timed timed;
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
    const auto lock = ledger.lock_requests();
    ledger.persistent.erase(*request);
  }
  return next(request);
}

}  // namespace toporank::traffic_counter
