#include "pmpi/recorder.hpp"

#include <unordered_map>

#include "pmpi/interpose.hpp"
#include "pmpi/peers.hpp"

namespace toporank::recorder {
namespace {

struct State {
  std::mutex mutex;
  int rank = 0;
  bool threaded = true;
  bool paused = false;
  std::atomic<bool> spoilt{false};
  std::unordered_map<int, Weight> sent;
  std::unordered_map<int, Weight> fetched;
  std::unordered_map<MPI_Request, std::vector<Edge>> persistent;
};

/// Never destroyed, since a program may call MPI_Finalize while it exits.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

void count(State& counts, const Edge& flow) {
  if (counts.paused) return;
  (flow.from == counts.rank ? counts.sent[flow.to] : counts.fetched[flow.from]) += flow.weight;
}

}  // namespace

void start() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &state().rank);
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&level);
  state().threaded = level == MPI_THREAD_MULTIPLE;
  running = true;
  ++watchers;
}

void pause(bool paused) {
  const std::lock_guard lock(state().mutex);
  state().paused = paused;
}

void spoil() { state().spoilt = true; }

std::vector<Edge> stop() {
  running = false;
  --watchers;
  const std::lock_guard lock(state().mutex);
  if (state().spoilt) throw std::bad_alloc();
  std::vector<Edge> edges;
  for (const auto& [peer, bytes] : state().sent) edges.push_back({state().rank, peer, bytes});
  for (const auto& [peer, bytes] : state().fetched) edges.push_back({peer, state().rank, bytes});
  return edges;
}

Tally::Tally(guard::Handle handle, const MPI_Request* request)
    : lock_(state().mutex, std::defer_lock), handle_(handle) {
  // Below MPI_THREAD_MULTIPLE the program keeps its calls apart already.
  if (state().threaded) lock_.lock();
  if (!request) return;
  for_each_start_ = &state().persistent[*request];
  for_each_start_->clear();
}

int Tally::group_size() const { return Peers::of(handle_).size(); }
const std::vector<int>& Tally::destinations() const { return Peers::of(handle_).destinations(); }

void Tally::add(int rank, MPI_Count items, MPI_Datatype type, bool inwards) {
  if (items <= 0 || rank < 0) return;
  MPI_Count item_bytes = 0;
  PMPI_Type_size_x(type, &item_bytes);
  const int peer = handle_.comm == MPI_COMM_WORLD ? rank : Peers::of(handle_).world_rank(rank);
  if (peer < 0 || item_bytes <= 0) return;
  State& counts = state();
  const Edge flow{inwards ? peer : counts.rank, inwards ? counts.rank : peer, items * item_bytes};
  if (for_each_start_) {
    for_each_start_->push_back(flow);
  } else {
    count(counts, flow);
  }
}

void started(MPI_Request before, MPI_Request after) try {
  const std::lock_guard lock(state().mutex);
  auto node = state().persistent.extract(before);
  if (!node) return;
  for (const Edge& flow : node.mapped()) count(state(), flow);
  node.key() = after;
  state().persistent.insert(std::move(node));
} catch (const std::bad_alloc&) {
  spoil();
}

void forget(MPI_Request request) {
  if (!is_on()) return;
  const std::lock_guard lock(state().mutex);
  state().persistent.erase(request);
}

}  // namespace toporank::recorder
