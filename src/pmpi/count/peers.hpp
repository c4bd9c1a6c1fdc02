#pragma once

#include <mpi.h>

#include "count/ledger.hpp"

namespace toporank::traffic_counter {

/// The two handles may be one C type, so they are told apart by name.
struct OnComm {
  MPI_Comm comm;
};
struct OnWindow {
  MPI_Win window;
};

/// Who the ranks of a communicator or window are. It lives as long as the handle, in an attribute.
/// What has been asked before is answered without a lock.
class Peers {
 public:
  static Peers& of(OnComm on) {
    Peers* known = of_comm_.find_at_once(on.comm);
    return known ? *known : look_up(on.comm, MPI_WIN_NULL);
  }
  static Peers& of(OnWindow on) {
    Peers* known = of_window_.find_at_once(on.window);
    return known ? *known : look_up(MPI_COMM_NULL, on.window);
  }

  ~Peers();
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;

  /// MPI_PROC_NULL and processes outside MPI_COMM_WORLD get a link that nobody reads.
  Link& link_to(int rank) {
    if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_)) return Ledger::nowhere;
    Link* known = std::atomic_ref(links_[rank]);
    return known ? *known : find_link(rank);
  }

  /// The ranks that the blocks of a neighbourhood collective go to, in order.
  const std::vector<int>& neighbours() { return neighbours_ ? *neighbours_ : find_neighbours(); }

  /// The collectives of one communicator never overlap, so its threads share no counter here.
  CallCounter& counter_for(Collective kind, unsigned traits, Weight bytes, int root) {
    const unsigned size = CallClass::size_class(bytes);
    const CallClass calls(kind, traits, size, root);
    // Calls that differ in only one of these seldom push each other out.
    const unsigned place =
        size + 9 * root + 19 * static_cast<unsigned>(kind) + 32 * (traits & nonblocking);
    auto& [known_class, counter] = recent_[place % recent_.size()];
    if (known_class != calls) [[unlikely]] {
      counter = &find_counter(calls);
      known_class = calls;
    }
    return *counter;
  }

  /// What an all-to-all with blocks of one size adds to.
  struct ToAll {
    Weight block_bytes = 0;
    unsigned traits = 0;
    Weight messages = 0;
    CallCounter* blocks = nullptr;
    CallCounter* calls = nullptr;  ///< Only on the first rank.
  };
  const ToAll& to_all(Weight block_bytes, unsigned traits) {
    if (block_bytes != to_all_.block_bytes || traits != to_all_.traits) [[unlikely]]
      prepare_to_all(block_bytes, traits);
    return to_all_;
  }

  /// Whoever holds these may use the counters after the handle has been freed.
  const Holdings& holdings() const { return holdings_; }

  /// Adds the weights of the communicator's graph to the links.
  void declare_graph();

  /// The members are whichever ranks share a node, so no placement takes their collectives off it.
  void ignore_collectives() { follows_node_ = true; }

  int size() const { return size_; }

  /// This process's rank; MPI_UNDEFINED for an intercommunicator.
  int rank() const { return rank_; }

 private:
  Peers(MPI_Comm comm, MPI_Win window);
  [[gnu::cold, gnu::noinline]] static Peers& look_up(MPI_Comm comm, MPI_Win window);
  [[gnu::cold, gnu::noinline]] Link& find_link(int rank);
  [[gnu::cold, gnu::noinline]] CallCounter& find_counter(CallClass calls);
  [[gnu::cold, gnu::noinline]] const std::vector<int>& find_neighbours();
  [[gnu::cold, gnu::noinline]] void prepare_to_all(Weight block_bytes, unsigned traits);
  std::vector<int> world_ranks_of(const std::vector<int>& ranks) const;
  GroupCounters* join_group(const std::vector<int>& ranks);

  static constinit inline HandleTable<MPI_Comm, Peers*> of_comm_;
  static constinit inline HandleTable<MPI_Win, Peers*> of_window_;

  int size_ = 0;
  int rank_ = MPI_UNDEFINED;
  /// By rank. From calloc(), so a large one takes memory only around the ranks that are used.
  Link** links_ = nullptr;
  std::array<std::pair<CallClass, CallCounter*>, 64> recent_{};
  MPI_Comm comm_;
  MPI_Win window_;
  MPI_Group group_ = MPI_GROUP_NULL;
  bool follows_node_ = false;
  std::optional<std::vector<int>> neighbours_;
  GroupCounters* whole_group_ = nullptr;
  ToAll to_all_;
  Holdings holdings_;
};

}  // namespace toporank::traffic_counter
