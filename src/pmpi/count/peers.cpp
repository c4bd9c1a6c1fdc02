#include "count/peers.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "model/collective_algorithms.hpp"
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
  delete static_cast<Peers*>(peers);
  return MPI_SUCCESS;
}

}  // namespace

Peers::Peers(MPI_Comm comm, MPI_Win window) : comm_(comm), window_(window) {
  int is_inter = 0;
  if (window != MPI_WIN_NULL) {
    PMPI_Win_get_group(window, &group_);
  } else if (PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && is_inter) {
    PMPI_Comm_remote_group(comm, &group_);
  } else {
    PMPI_Comm_group(comm, &group_);
  }
  PMPI_Group_size(group_, &size_);
  if (!is_inter) PMPI_Group_rank(group_, &rank_);
  links_ = static_cast<Link**>(std::calloc(size_, sizeof(void*)));
  if (!links_) throw std::bad_alloc();
}

Peers::~Peers() {
  of_comm_.erase(comm_);
  of_window_.erase(window_);
  std::free(links_);
  PMPI_Group_free(&group_);
}

Peers& Peers::look_up(MPI_Comm comm, MPI_Win window) {
  static int comm_key = MPI_KEYVAL_INVALID;
  static int window_key = MPI_KEYVAL_INVALID;
  const bool is_window = window != MPI_WIN_NULL;
  Peers* peers = is_window ? of_window_.find(window) : of_comm_.find(comm);
  if (peers) return *peers;
  const auto lock = Ledger::instance().lock();
  if (comm_key == MPI_KEYVAL_INVALID) {
    check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop<MPI_Comm>, &comm_key, nullptr));
    check(PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, drop<MPI_Win>, &window_key, nullptr));
  }
  int found = 0;
  check(is_window ? PMPI_Win_get_attr(window, window_key, &peers, &found)
                  : PMPI_Comm_get_attr(comm, comm_key, &peers, &found));
  if (!found) {
    std::unique_ptr<Peers> made(new Peers(comm, window));
    check(is_window ? PMPI_Win_set_attr(window, window_key, made.get())
                    : PMPI_Comm_set_attr(comm, comm_key, made.get()));
    peers = made.release();
  }
  // Only the handle that the destructor takes out again.
  if (is_window) of_window_.insert(peers->window_, peers);
  if (!is_window) of_comm_.insert(peers->comm_, peers);
  return *peers;
}

std::vector<int> Peers::world_ranks_of(const std::vector<int>& ranks) const {
  std::vector<int> world_ranks(ranks.size());
  PMPI_Group_translate_ranks(group_, static_cast<int>(ranks.size()), ranks.data(),
                             Ledger::instance().world, world_ranks.data());
  return world_ranks;
}

Link& Peers::find_link(int rank) {
  const int in_world = world_ranks_of({rank}).front();
  Ledger& ledger = Ledger::instance();
  const auto lock = ledger.lock();
  Link& link = in_world == MPI_UNDEFINED ? Ledger::nowhere : ledger.links[in_world];
  std::atomic_ref(links_[rank]).store(&link);
  return link;
}

/// Null if some of the ranks are outside the world.
GroupCounters* Peers::join_group(const std::vector<int>& ranks) {
  const std::vector<int> members = world_ranks_of(ranks);
  if (std::ranges::count(members, MPI_UNDEFINED) > 0) return nullptr;
  const std::shared_ptr<GroupCounters> group = Ledger::instance().group_of(members);
  holdings_.insert(group);
  return group.get();
}

CallCounter& Peers::find_counter(CallClass calls) {
  if (follows_node_ || size_ == 1) return Ledger::nowhere.sent;
  if (comm_ == MPI_COMM_WORLD) calls = calls.with(on_world);
  const auto lock = Ledger::instance().lock();
  if (calls.kind() == Collective::gatherv || calls.kind() == Collective::scatterv) {
    GroupCounters* pair = join_group({calls.root(), rank_});
    return pair ? (*pair)[calls.with_root(0)] : Ledger::nowhere.sent;
  }
  if (!whole_group_) {
    std::vector<int> all(size_);
    std::iota(all.begin(), all.end(), 0);
    whole_group_ = join_group(all);
  }
  if (!whole_group_) return Ledger::nowhere.sent;
  // Where every rank is a root in turn, a few stand for the rest.
  constexpr size_t many_classes = 256;
  const bool is_crowded = whole_group_->size() >= many_classes && !whole_group_->contains(calls);
  return (*whole_group_)[is_crowded ? calls.with_root(calls.root() % 8) : calls];
}

void Peers::prepare_to_all(Weight block_bytes, unsigned traits) {
  Ledger& ledger = Ledger::instance();
  if (!to_all_.blocks) {
    const auto fan = std::make_shared<Fan>();
    for (int rank = 0; rank < size_; ++rank) fan->links.push_back(&link_to(rank));
    holdings_.insert(fan);
    const auto lock = ledger.lock();
    ledger.spread_fans();
    ledger.fans.push_back(fan);
    to_all_.blocks = &fan->to_each;
  }
  // MPI relays small blocks in a few messages, which the model of the collective has.
  const bool is_relayed =
      relays_alltoall(ledger.style, traits, size_, static_cast<double>(block_bytes));
  to_all_ = {block_bytes, traits, is_relayed ? 0 : 1, to_all_.blocks,
             rank_ == 0 ? &counter_for(Collective::alltoall, traits, block_bytes, 0) : nullptr};
}

const std::vector<int>& Peers::find_neighbours() {
  return neighbours_.emplace(destinations_in(comm_).ranks);
}

void Peers::declare_graph() {
  const auto [ranks, weights] = destinations_in(comm_);
  for (size_t i = 0; i < ranks.size(); ++i) link_to(ranks[i]).declared += std::max(0, weights[i]);
}

}  // namespace toporank::traffic_counter
