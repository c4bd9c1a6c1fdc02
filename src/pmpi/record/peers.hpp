#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "model/run_record.hpp"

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
  std::atomic<Weight> messages{0};
  std::atomic<Weight> fetched{0};
  std::atomic<Weight> fetches{0};
  std::atomic<Weight> declared{0};  ///< Weights from topology constructors.
};

/// What the calls that share a CallCounter have in common.
struct CallClass {
  Collective kind;
  int size_bits;  ///< MPI changes its algorithm at powers of two.
  int root;

  // NOLINTNEXTLINE(modernize-use-nullptr): the zero that it sees is the compiler's own.
  auto operator<=>(const CallClass&) const = default;
};

struct CallCounter {
  std::atomic<Weight> calls{0};
  std::atomic<Weight> bytes{0};
};

/// All that this process counts. An entry never moves, and is never removed.
struct Counters {
  MPI_Group world = MPI_GROUP_NULL;
  std::unordered_map<int, Link> links;  ///< By rank in the world.
  /// By their members. Only a group's first rank counts its collectives.
  std::map<std::vector<int>, std::map<CallClass, CallCounter>> groups;
};

/// Who the ranks of a communicator or window are. It translates only those that it is asked about,
/// so its memory grows with the peers and not with the job. The caller holds the counter's lock.
class Peers {
 public:
  /// Kept in an attribute of the handle.
  static Peers& of(Handle handle, Counters& counters);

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

  /// Null if some of the group are outside the world, or if its collectives are ignored.
  CallCounter* counter_for(CallClass calls);

  /// That of the last call, if it was of this class. It needs no lock, since the collectives of one
  /// communicator never overlap.
  CallCounter* last_counter_if(CallClass calls) const {
    return calls == last_class_ ? last_counter_ : nullptr;
  }

  /// Adds the weights of the communicator's graph to the links.
  void declare_graph();

  /// The members are whichever ranks share a node, so no placement takes their collectives off it.
  void ignore_collectives() { follows_node_ = true; }

  int size() const { return size_; }

  /// This process's rank; MPI_UNDEFINED for an intercommunicator.
  int rank() const { return rank_; }

 private:
  Peers(Handle handle, Counters& counters);
  std::vector<int> world_ranks_of(std::vector<int> ranks) const;
  std::vector<int> all_ranks() const;
  std::vector<Link*> links_to(std::vector<int> ranks);

  MPI_Comm comm_;
  Counters& counters_;
  MPI_Group group_ = MPI_GROUP_NULL;
  bool follows_node_ = false;
  int size_ = 0;
  int rank_ = MPI_UNDEFINED;
  std::unordered_map<int, Link*> known_;
  std::vector<Link*> all_;
  std::vector<Link*> neighbours_;
  std::map<CallClass, CallCounter>* calls_ = nullptr;
  CallClass last_class_{};
  CallCounter* last_counter_ = nullptr;
};

}  // namespace toporank::traffic_counter
