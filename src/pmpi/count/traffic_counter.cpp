#include "count/traffic_counter.hpp"

#include <algorithm>

#include "count/mpi_time.hpp"
#include "count/tally.hpp"
#include "hardware/own_cpus.hpp"
#include "model/traffic.hpp"
#include "runtime/locate.hpp"
#include "runtime/world.hpp"

namespace toporank::traffic_counter {
namespace {

/// A rank reports this many groups, and keeps this many of freed communicators.
constexpr size_t max_groups = 256;

bool is_on() { return Ledger::state.load(std::memory_order_relaxed) != Ledger::State::off; }

void enter(Ledger::State state) {
  constexpr auto counting = Ledger::State::counting;
  Inside::detours += int{Ledger::state.exchange(state) == counting} - int{state == counting};
}

/// Does work that may run out of memory, unless the call is our own.
void if_counting(const auto& work) try {
  if (is_on() && !Inside::now()) work();
} catch (const std::exception&) {
  Ledger::is_spoilt = true;
}

/// MPI_Start may give a request a new handle.
void started(const MPI_Request* before, const MPI_Request* after, int count) {
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock_requests();
  for (int i = 0; i < count; ++i) {
    const auto found = ledger.persistent.find(before[i]);
    if (found == ledger.persistent.end()) continue;
    if (Ledger::state == Ledger::State::counting)
      std::ranges::for_each(found->second.increments, Ledger::add);
    if (after[i] == before[i]) continue;
    auto entry = ledger.persistent.extract(found);
    entry.key() = after[i];
    ledger.persistent.insert(std::move(entry));
  }
}

/// The groups that pass the filter, heaviest first.
auto by_weight(const Ledger& ledger, const auto& passes) {
  std::multimap<double, decltype(ledger.groups.begin()), std::greater<>> sorted;
  for (auto group = ledger.groups.begin(); group != ledger.groups.end(); ++group) {
    double weight = 0;
    for (const auto& [calls, counter] : *group->second)
      weight += static_cast<double>(counter.bytes + bytes_per_message * counter.count);
    if (passes(group->second))
      sorted.emplace(weight * static_cast<double>(group->first.size()), group);
  }
  return sorted;
}

std::vector<GroupCalls> heaviest_groups(const Ledger& ledger) {
  std::vector<GroupCalls> groups;
  for (const auto& [weight, group] : by_weight(ledger, [](const auto&) { return true; })) {
    if (weight == 0 || groups.size() == max_groups) break;
    groups.push_back({group->first, {}});
    for (const auto& [of, counter] : *group->second) {
      if (const Weight count = counter.count; count > 0)
        groups.back().calls.push_back({of.kind(), of.root(), count, counter.bytes, of.traits()});
    }
  }
  return groups;
}

}  // namespace

Ledger& Ledger::instance() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

std::shared_ptr<GroupCounters> Ledger::group_of(const std::vector<int>& members) {
  if (groups.size() >= groups_when_swept + max_groups) {
    size_t kept = 0;
    const auto is_freed = [](const auto& counters) { return counters.use_count() == 1; };
    for (const auto& [weight, group] : by_weight(*this, is_freed)) {
      if (++kept > max_groups) groups.erase(group);
    }
    groups_when_swept = groups.size();
  }
  const auto found = groups.find(members);
  return found != groups.end()
             ? found->second
             : groups.emplace(members, std::make_shared<GroupCounters>()).first->second;
}

void Ledger::spread_fans() {
  std::erase_if(fans, [](const std::shared_ptr<Fan>& fan) {
    const bool is_freed = fan.use_count() == 1;
    const Weight count = fan->to_each.count - fan->spread_count;
    const Weight bytes = fan->to_each.bytes - fan->spread_bytes;
    for (size_t i = 0; bytes > 0 && i < fan->links.size(); ++i)
      add({&fan->links[i]->fanned, count, bytes});
    if (bytes > 0) fan->spread_count += count;
    fan->spread_bytes += bytes;
    return is_freed;
  });
}

MPI_Count ask_for_size(MPI_Datatype type) {
  MPI_Count size = Ledger::type_sizes.find(type);
  if (size > 0) return size;
  PMPI_Type_size_x(type, &size);
  Ledger::type_sizes.insert(type, size);
  return size;
}

int ask_for_traits(MPI_Op op) {
  if (const int known = Ledger::op_traits.find(op); known > 0) return known - 1;
  int commutes = 1;
  PMPI_Op_commutative(op, &commutes);
  const int traits = commutes ? 0 : int{noncommutative};
  Ledger::op_traits.insert(op, traits + 1);
  return traits;
}

void start(MPI_Comm world, CollectiveStyle style, bool names_node) {
  Ledger& ledger = Ledger::instance();
  PMPI_Comm_rank(world, &ledger.rank);
  PMPI_Comm_group(world, &ledger.world);
  ledger.style = style;
  int level = MPI_THREAD_MULTIPLE;
  if (has_world()) PMPI_Query_thread(&level);
  Ledger::is_threaded = level == MPI_THREAD_MULTIPLE;
  if (names_node) ledger.hosts = {{ledger.rank, own_identity()}};
  enter(Ledger::State::counting);
  mpi_time::start();
}

Share share_so_far() {
  if (Ledger::is_spoilt) throw std::bad_alloc();
  Ledger& ledger = Ledger::instance();
  Share share;
  const auto [wall, in_mpi] = mpi_time::so_far();
  share.counts.times.push_back({ledger.rank, wall, in_mpi, static_cast<int>(own_cpus().size())});
  share.counts.hosts = ledger.hosts;
  share.counts.asked_for_nodes = ledger.asked_for_nodes;
  const auto lock = ledger.lock();
  ledger.spread_fans();
  for (const auto& [peer, link] : ledger.links) {
    const auto& [sent, fanned, fetched, declared] = link;
    const Flow flow{ledger.rank, peer, sent.bytes + fanned.bytes, sent.count + fanned.count};
    if (flow.bytes > 0 || flow.messages > 0) share.counts.flows.push_back(flow);
    if (fetched.count > 0)
      share.counts.flows.push_back({peer, ledger.rank, fetched.bytes, fetched.count});
    if (declared > 0) share.declared.push_back({ledger.rank, peer, declared, 0});
  }
  share.counts.groups = heaviest_groups(ledger);
  return share;
}

void stop() {
  enter(Ledger::State::off);
  PMPI_Group_free(&Ledger::instance().world);
}

void declare_graph(MPI_Comm graph) {
  if (graph != MPI_COMM_NULL) if_counting([&] { Peers::of(OnComm{graph}).declare_graph(); });
}

int split_by_type(decltype(&PMPI_Comm_split_type) next, MPI_Comm comm, int type, int key,
                  MPI_Info info, MPI_Comm* result) {
  const int status = next(comm, type, key, info, result);
  if (status != MPI_SUCCESS || *result == MPI_COMM_NULL) return status;
  if_counting([&] {
    Ledger::instance().asked_for_nodes = true;
    Peers::of(OnComm{*result}).ignore_collectives();
  });
  return status;
}

int control(int (*next)(int), int level) {
  if (is_on()) enter(level == 0 ? Ledger::State::paused : Ledger::State::counting);
  return next(level);
}

int free_type(int (*next)(MPI_Datatype*), MPI_Datatype* type) {
  if (type) Ledger::type_sizes.erase(*type);
  return next(type);
}

int free_op(int (*next)(MPI_Op*), MPI_Op* op) {
  if (op) Ledger::op_traits.erase(*op);
  return next(op);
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
  if_counting([&] { before.assign(requests, requests + count); });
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
