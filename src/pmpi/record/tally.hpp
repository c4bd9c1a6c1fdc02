#pragma once

#include <array>
#include <numeric>
#include <type_traits>

#include "model/collective_algorithms.hpp"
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
    if (rank >= 0) send(link_to(rank), bytes_of(count, type), 1);
  }

  void fetched(int rank, MPI_Count count, MPI_Datatype type) {
    Link* link = rank >= 0 ? link_to(rank) : nullptr;
    if (!link) return;
    add(link->fetched, bytes_of(count, type));
    add(link->fetches, 1);
  }

  /// Counts and datatypes are one value for all blocks, or arrays with one for each.
  void sent_to_all(auto counts, auto types) {
    const std::vector<Link*>& all = links(&Peers::all);
    if constexpr (std::is_integral_v<decltype(counts)>) {
      // MPI relays small blocks in a few messages, which the model of the collective has.
      const auto bytes = static_cast<double>(bytes_of(counts, types));
      const Algorithm relay = algorithm_for(Ledger::instance().style, Collective::alltoall,
                                            static_cast<int>(all.size()), bytes);
      sent_blocks(Collective::alltoall, all, counts, types, relay == Algorithm::none ? 1 : 0);
    } else {
      sent_blocks(Collective::alltoallv, all, counts, types, 1);
    }
  }
  void sent_to_neighbours(auto counts, auto types) {
    sent_blocks(Collective::neighbour, links(&Peers::neighbours), counts, types, 1);
  }

  /// A collective whose messages MPI chooses. `counts` is of the buffer, or of each rank's block.
  void called(Collective kind, int root, auto counts, MPI_Datatype type) {
    Peers& group = peers();
    if (group.rank() != 0) return;
    if constexpr (std::is_integral_v<decltype(counts)>) {
      note(group, kind, root, bytes_of(counts, type));
    } else {
      note(group, kind, root,
           bytes_of(std::reduce(counts, counts + group.size(), MPI_Count{0}), type) / group.size());
    }
  }

  /// A gather or scatter, in which the root and the others each have arguments that mean nothing.
  void called(Collective kind, int root, MPI_Count roots_count, MPI_Datatype roots_type,
              MPI_Count count, MPI_Datatype type) {
    if (root == 0) return called(kind, root, roots_count, roots_type);
    called(kind, root, count, type);
  }

  /// A block that goes straight to or from the root. Blocks differ, so each rank counts its own,
  /// as a collective of two.
  void with_root(Collective kind, int root, MPI_Count count, MPI_Datatype type) {
    Peers& group = peers();
    if (group.rank() != root && group.rank() != MPI_UNDEFINED)
      note(group, kind, root, bytes_of(count, type));
  }

 private:
  struct RecentPeer {
    Handle handle;
    int rank_plus_one;  ///< So that an empty entry is all zeros.
    std::uint64_t handles_freed;
    Link* link;
  };
  struct RecentGroup {
    Handle handle;
    std::uint64_t handles_freed;
    Peers* peers;
  };
  struct Recent {
    std::array<RecentPeer, 128> peers;
    std::array<RecentGroup, 8> groups;
  };
  static inline thread_local Recent of_this_thread{};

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
    RecentPeer& entry = recent_.peers[(spread(handle_.comm) + rank) % recent_.peers.size()];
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

  /// With a count of zero, the type may be null.
  static Weight bytes_of(MPI_Count count, MPI_Datatype type) {
    return count > 0 ? count * size_of(type) : 0;
  }

  void add(std::atomic<Weight>& counter, Weight amount) {
    if (for_each_start_) {
      for_each_start_->push_back({&counter, amount});
    } else {
      Ledger::add({&counter, amount});
    }
  }

  void send(Link* link, Weight bytes, int messages) {
    if (!link) return;
    add(link->sent, bytes);
    add(link->messages, messages);
  }

  void sent_blocks(Collective kind, const std::vector<Link*>& to, auto counts, auto types,
                   int messages) {
    Weight total = 0;
    for (size_t block = 0; block < to.size(); ++block) {
      const auto count = of_block<MPI_Count>(counts, block);
      if (count <= 0 || !to[block]) continue;
      const Weight bytes = bytes_of(count, of_block<MPI_Datatype>(types, block));
      send(to[block], bytes, messages);
      total += bytes;
    }
    if (Peers& group = peers(); group.rank() == 0)
      note(group, kind, 0, total / std::max<Weight>(1, std::ssize(to)));
  }

  void note(Peers& group, Collective kind, int root, Weight bytes);
  void keep_for_each_start(MPI_Request request);
  void look_up(int rank, RecentPeer& entry) const;
  Peers& peers() const;
  const std::vector<Link*>& links(const std::vector<Link*>& (Peers::*which)()) const;

  Handle handle_;
  Recent& recent_ = of_this_thread;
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
