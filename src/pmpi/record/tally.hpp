#pragma once

#include <array>
#include <type_traits>

#include "pmpi/inside.hpp"
#include "pmpi/record/traffic_counter.hpp"

namespace toporank::traffic_counter {

/// The traffic of one successful call, in the words that calls/rules.py uses. It is counted at
/// once, or for a persistent call at each start. A send to a recent peer takes no lock.
class Tally {
 public:
  Tally(Handle handle, const MPI_Request* persistent) : handle_(handle) {
    if (persistent) keep_for_each_start(*persistent);
  }

  void sent(int rank, MPI_Count count, MPI_Datatype type) {
    if (count > 0 && rank >= 0) add(link_to(rank), &Link::sent, count * size_of(type));
  }

  void fetched(int rank, MPI_Count count, MPI_Datatype type) {
    if (count > 0 && rank >= 0) add(link_to(rank), &Link::fetched, count * size_of(type));
  }

  /// Counts and datatypes are one value for all blocks, or arrays with one for each.
  void sent_to_all(auto counts, auto types) { sent_blocks(links(&Peers::all), counts, types); }
  void sent_to_neighbours(auto counts, auto types) {
    sent_blocks(links(&Peers::neighbours), counts, types);
  }

  /// MPI chooses the messages of other collectives itself. Each rank is taken to pass the data on
  /// to the next, which keeps a group that works together from being torn apart.
  void passed_on(MPI_Count count, MPI_Datatype type) {
    const Weight bytes = count > 0 ? count * size_of(type) : 0;
    if (bytes < least_estimate) return;
    const Peers& group = peers();
    if (group.rank() != MPI_UNDEFINED)
      add(link_to((group.rank() + 1) % group.size()), &Link::estimated, bytes);
  }

  /// The data has a block from every rank.
  void passed_on_blocks(auto counts, MPI_Datatype type) {
    const Peers& group = peers();
    MPI_Count total = 0;
    for (int block = 0; group.rank() != MPI_UNDEFINED && block < group.size(); ++block)
      total += of_block<MPI_Count>(counts, block);
    passed_on(total, type);
  }

  /// This rank's block of a gather or scatter. On the root the two arguments may mean nothing.
  void with_root(int root, MPI_Count count, MPI_Datatype type) {
    if (root < 0 || count <= 0 || peers().rank() == root) return;
    const Weight bytes = count * size_of(type);
    if (bytes >= least_estimate) add(link_to(root), &Link::estimated, bytes);
  }

 private:
  /// A shorter collective waits for latency, whatever the order of its ranks.
  static constexpr Weight least_estimate = 1024;

  struct RecentPeer {
    Handle handle;
    int rank_plus_one;  ///< So that an empty entry is all zeros.
    std::uint64_t handles_freed;
    Link* link;
  };
  static inline thread_local std::array<RecentPeer, 128> this_threads_peers{};

  template <class Value, class Argument>
  static Value of_block(Argument argument, size_t block) {
    if constexpr (std::is_convertible_v<Argument, Value>) {
      return argument;
    } else {
      return argument[block];
    }
  }

  /// Handles are ints or pointers, and their low bits need not differ.
  static size_t spread(MPI_Comm comm) {
    return std::hash<MPI_Comm>{}(comm)*0x9e3779b97f4a7c15 >> 48;
  }

  Link* link_to(int rank) {
    RecentPeer& entry = recent_[(spread(handle_.comm) + rank) % recent_.size()];
    if (entry.rank_plus_one != rank + 1 || entry.handle != handle_ ||
        entry.handles_freed != Peers::handles_freed.load(std::memory_order_relaxed)) [[unlikely]]
      look_up(rank, entry);
    return entry.link;
  }

  static MPI_Count size_of(MPI_Datatype type) {
    if (type == MPI_DOUBLE) return sizeof(double);
    if (type == MPI_BYTE || type == MPI_CHAR) return 1;
    if (type == MPI_FLOAT) return sizeof(float);
    if (type == MPI_INT) return sizeof(int);
    MPI_Count size = 0;
    PMPI_Type_size_x(type, &size);
    return size;
  }

  void add(Link* link, std::atomic<Weight> Link::*kind, Weight bytes) {
    if (!link) return;
    if (for_each_start_) {
      for_each_start_->push_back({&(link->*kind), bytes});
    } else {
      Ledger::add({&(link->*kind), bytes});
    }
  }

  void sent_blocks(const std::vector<Link*>& to, auto counts, auto types) {
    for (size_t block = 0; block < to.size(); ++block) {
      if (const auto count = of_block<MPI_Count>(counts, block); count > 0 && to[block])
        add(to[block], &Link::sent, count * size_of(of_block<MPI_Datatype>(types, block)));
    }
  }

  void keep_for_each_start(MPI_Request request);
  void look_up(int rank, RecentPeer& entry) const;
  const Peers& peers() const;
  const std::vector<Link*>& links(const std::vector<Link*>& (Peers::*which)()) const;

  Handle handle_;
  decltype(this_threads_peers)& recent_ = this_threads_peers;
  std::vector<Increment>* for_each_start_ = nullptr;
};

/// Called after the program's call, while its message is already on the way.
template <class Rule>
void count(Handle handle, const MPI_Request* persistent, Rule rule) try {
  if (!Ledger::is_on.load(std::memory_order_relaxed) || Inside::now()) return;
  Tally tally(handle, persistent);
  rule(tally);
} catch (const std::exception&) {
  Ledger::is_spoilt = true;
}

}  // namespace toporank::traffic_counter
