#include "pmpi/peers.hpp"

namespace toporank::recorder {
namespace {

std::vector<int> destinations_in(MPI_Comm comm) {
  int kind = MPI_UNDEFINED;
  int count = 0;
  std::vector<int> ranks;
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
    std::vector<int> unused(2 * in + count + 1);
    ranks.resize(count + 1);  // MPI may refuse the null pointer of an empty vector.
    PMPI_Dist_graph_neighbors(comm, in, unused.data(), &unused[in], count, ranks.data(),
                              &unused[in] + in);
    ranks.pop_back();
  }
  return ranks;
}

template <class Object>
int drop(Object /*object*/, int /*key*/, void* peers, void* /*extra*/) {
  delete static_cast<Peers*>(peers);
  return MPI_SUCCESS;
}

}  // namespace

Peers::Peers(guard::Handle handle) {
  int is_inter = 0;
  if (handle.window != MPI_WIN_NULL) {
    PMPI_Win_get_group(handle.window, &group_);
  } else if (PMPI_Comm_test_inter(handle.comm, &is_inter) == MPI_SUCCESS && is_inter) {
    PMPI_Comm_remote_group(handle.comm, &group_);
  } else {
    PMPI_Comm_group(handle.comm, &group_);
    destinations_ = destinations_in(handle.comm);
  }
  PMPI_Group_size(group_, &size_);
}

Peers::~Peers() { PMPI_Group_free(&group_); }

Peers& Peers::of(guard::Handle handle) {
  static int comm_key = MPI_KEYVAL_INVALID;
  static int window_key = MPI_KEYVAL_INVALID;
  if (comm_key == MPI_KEYVAL_INVALID) {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop<MPI_Comm>, &comm_key, nullptr);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, drop<MPI_Win>, &window_key, nullptr);
  }
  const bool is_window = handle.window != MPI_WIN_NULL;
  Peers* peers = nullptr;
  int found = 0;
  check(is_window ? PMPI_Win_get_attr(handle.window, window_key, &peers, &found)
                  : PMPI_Comm_get_attr(handle.comm, comm_key, &peers, &found));
  if (found) return *peers;
  peers = new Peers(handle);
  check(is_window ? PMPI_Win_set_attr(handle.window, window_key, peers)
                  : PMPI_Comm_set_attr(handle.comm, comm_key, peers));
  return *peers;
}

int Peers::world_rank(int rank) {
  if (rank < 0 || rank >= size_) return -1;
  const auto [entry, is_new] = world_rank_.try_emplace(rank, MPI_UNDEFINED);
  if (is_new) {
    MPI_Group world = MPI_GROUP_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group_, 1, &rank, world, &entry->second);
    PMPI_Group_free(&world);
  }
  return entry->second == MPI_UNDEFINED ? -1 : entry->second;
}

}  // namespace toporank::recorder
