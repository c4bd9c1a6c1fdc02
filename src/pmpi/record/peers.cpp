#include "pmpi/record/peers.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "runtime/channel.hpp"

namespace toporank::traffic_counter {
namespace {

struct Destinations {
  std::vector<int> ranks;
  std::vector<int> weights;
};

Destinations destinations_in(MPI_Comm comm) {
  int kind = MPI_UNDEFINED;
  int count = 0;
  std::vector<int> ranks;
  std::vector<int> weights;
  PMPI_Topo_test(comm, &kind);
  if (kind == MPI_CART) {
    PMPI_Cartdim_get(comm, &count);
    for (int axis = 0; axis < count; ++axis) {
      int below = MPI_PROC_NULL;
      int above = MPI_PROC_NULL;
      PMPI_Cart_shift(comm, axis, 1, &below, &above);
      ranks.insert(ranks.end(), {below, above});
    }
  } else if (kind == MPI_GRAPH) {
    const int rank = Channel(comm).rank();
    PMPI_Graph_neighbors_count(comm, rank, &count);
    ranks.resize(count + 1);
    PMPI_Graph_neighbors(comm, rank, count, ranks.data());
    ranks.pop_back();
  } else if (kind == MPI_DIST_GRAPH) {
    int in = 0;
    int weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &in, &count, &weighted);
    std::vector<int> unused(2 * in + 1);
    ranks.resize(count + 1);  // MPI may refuse the null pointer of an empty vector.
    weights.resize(count + 1);
    PMPI_Dist_graph_neighbors(comm, in, unused.data(), &unused[in], count, ranks.data(),
                              weights.data());
    ranks.pop_back();
    if (!weighted) weights.clear();
  }
  weights.resize(ranks.size(), 1);
  return {std::move(ranks), std::move(weights)};
}

template <class Object>
int drop(Object /*object*/, int /*key*/, void* peers, void* /*extra*/) {
  ++Peers::handles_freed;
  delete static_cast<Peers*>(peers);
  return MPI_SUCCESS;
}

}  // namespace

Peers::Peers(Handle handle, Counters& counters) : comm_(handle.comm), counters_(counters) {
  int is_inter = 0;
  if (handle.window != MPI_WIN_NULL) {
    PMPI_Win_get_group(handle.window, &group_);
  } else if (PMPI_Comm_test_inter(handle.comm, &is_inter) == MPI_SUCCESS && is_inter) {
    PMPI_Comm_remote_group(handle.comm, &group_);
  } else {
    PMPI_Comm_group(handle.comm, &group_);
  }
  PMPI_Group_size(group_, &size_);
  if (!is_inter) PMPI_Group_rank(group_, &rank_);
}

Peers::~Peers() { PMPI_Group_free(&group_); }

Peers& Peers::of(Handle handle, Counters& counters) {
  static int comm_key = MPI_KEYVAL_INVALID;
  static int window_key = MPI_KEYVAL_INVALID;
  if (comm_key == MPI_KEYVAL_INVALID) {
    check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop<MPI_Comm>, &comm_key, nullptr));
    check(PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, drop<MPI_Win>, &window_key, nullptr));
  }
  const bool is_window = handle.window != MPI_WIN_NULL;
  Peers* peers = nullptr;
  int found = 0;
  check(is_window ? PMPI_Win_get_attr(handle.window, window_key, &peers, &found)
                  : PMPI_Comm_get_attr(handle.comm, comm_key, &peers, &found));
  if (found) return *peers;
  std::unique_ptr<Peers> made(new Peers(handle, counters));
  check(is_window ? PMPI_Win_set_attr(handle.window, window_key, made.get())
                  : PMPI_Comm_set_attr(handle.comm, comm_key, made.get()));
  return *made.release();
}

std::vector<int> Peers::world_ranks_of(std::vector<int> ranks) const {
  std::vector<int> world_ranks(ranks.size());
  if (ranks.empty()) return world_ranks;
  for (int& rank : ranks) {
    if (rank < 0 || rank >= size_) rank = MPI_PROC_NULL;
  }
  PMPI_Group_translate_ranks(group_, static_cast<int>(ranks.size()), ranks.data(), counters_.world,
                             world_ranks.data());
  return world_ranks;
}

std::vector<int> Peers::all_ranks() const {
  std::vector<int> ranks(size_);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

std::vector<Link*> Peers::links_to(std::vector<int> ranks) {
  std::vector<Link*> result;
  for (const int rank : world_ranks_of(std::move(ranks)))
    result.push_back(rank == MPI_UNDEFINED || rank == MPI_PROC_NULL ? nullptr
                                                                    : &counters_.links[rank]);
  return result;
}

CallCounter* Peers::counter_for(CallClass calls) {
  if (follows_node_) return nullptr;
  if (calls.kind == Collective::gatherv || calls.kind == Collective::scatterv) {
    const std::vector<int> pair = world_ranks_of({calls.root, rank_});
    if (pair.front() < 0) return nullptr;
    last_class_ = calls;
    return last_counter_ = &counters_.groups[pair][{calls.kind, calls.size_bits, 0}];
  }
  if (!calls_) {
    const std::vector<int> members = world_ranks_of(all_ranks());
    if (std::find(members.begin(), members.end(), MPI_UNDEFINED) != members.end()) return nullptr;
    calls_ = &counters_.groups[members];
  }
  last_class_ = calls;
  // Where every rank is a root in turn, a few stand for the rest.
  constexpr size_t many_classes = 256;
  if (calls_->size() >= many_classes && !calls_->contains(calls)) calls.root %= 8;
  return last_counter_ = &(*calls_)[calls];
}

Link* Peers::link_to(int rank) {
  const auto found = known_.find(rank);
  return found != known_.end() ? found->second : known_[rank] = links_to({rank}).front();
}

const std::vector<Link*>& Peers::all() {
  if (all_.empty()) all_ = links_to(all_ranks());
  return all_;
}

const std::vector<Link*>& Peers::neighbours() {
  if (neighbours_.empty()) neighbours_ = links_to(destinations_in(comm_).ranks);
  return neighbours_;
}

void Peers::declare_graph() {
  const std::vector<int> weights = destinations_in(comm_).weights;
  const std::vector<Link*>& links = neighbours();
  for (size_t i = 0; i < links.size(); ++i) {
    if (links[i] && weights[i] > 0) links[i]->declared += weights[i];
  }
}

}  // namespace toporank::traffic_counter
