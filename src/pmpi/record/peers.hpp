#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/graph.hpp"

namespace toporank::traffic_counter {

/// A communicator or a window. The two may be the same C type, so they are told apart by name.
struct Handle {
  MPI_Comm comm;
  MPI_Win window;

  bool operator==(const Handle&) const = default;
};
inline Handle on_comm(MPI_Comm comm) { return {comm, MPI_WIN_NULL}; }
inline Handle on_window(MPI_Win window) { return {MPI_COMM_NULL, window}; }

/// The traffic between this process and one other.
struct Link {
  std::atomic<Weight> sent{0};
  std::atomic<Weight> fetched{0};
  std::atomic<Weight> estimated{0};  ///< For collectives whose messages MPI chooses.
  std::atomic<Weight> declared{0};   ///< Weights from topology constructors.
};

/// By rank in MPI_COMM_WORLD. A link never moves, and is never removed.
using Links = std::unordered_map<int, Link>;

/// Who the ranks of a communicator or window are. It translates only those that it is asked about,
/// so its memory grows with the peers and not with the job. The caller holds the counter's lock.
class Peers {
 public:
  /// Kept in an attribute of the handle.
  static Peers& of(Handle handle, Links& links);

  /// Grows whenever a handle is freed, whose value MPI may then give out again.
  static inline std::atomic<std::uint64_t> handles_freed{0};

  ~Peers();
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;

  /// Null for MPI_PROC_NULL and for a process outside MPI_COMM_WORLD.
  Link* link_to(int rank);

  /// The links to the whole group that is sent to.
  const std::vector<Link*>& all();

  /// The links that the blocks of a neighbourhood collective take, in order.
  const std::vector<Link*>& neighbours();

  /// Adds the weights of the communicator's graph to the links.
  void declare_graph();

  int size() const { return size_; }

  /// This process's rank; MPI_UNDEFINED for an intercommunicator.
  int rank() const { return rank_; }

 private:
  Peers(Handle handle, Links& links);
  std::vector<Link*> links_to(std::vector<int> ranks);

  MPI_Comm comm_;
  Links& links_;
  MPI_Group group_ = MPI_GROUP_NULL;
  int size_ = 0;
  int rank_ = MPI_UNDEFINED;
  std::unordered_map<int, Link*> known_;
  std::vector<Link*> all_;
  std::vector<Link*> neighbours_;
};

}  // namespace toporank::traffic_counter
