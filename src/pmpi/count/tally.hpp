#pragma once

#include <numeric>
#include <type_traits>

#include "calls/inside.hpp"
#include "count/peers.hpp"
#include "count/traffic_counter.hpp"

namespace toporank::traffic_counter {

enum class CallForm { blocking, nonblocking, persistent };

/// These two ask MPI, and remember its answer.
[[gnu::cold, gnu::noinline]] MPI_Count ask_for_size(MPI_Datatype type);
[[gnu::noinline]] int ask_for_traits(MPI_Op op);

/// The traffic of one successful call, in the words that calls/rules.py uses. It is counted at
/// once, or for a persistent call at each start. Every message of every job on a site runs this.
template <CallForm form>
class Tally {
 public:
  Tally(Peers& peers, EachStart* each_start) : peers_(peers), each_start_(each_start) {}

  void sent(int rank, MPI_Count count, MPI_Datatype type) {
    add({&peers_.link_to(rank).sent, 1, bytes_of(count, type)});
  }

  void fetched(int rank, MPI_Count count, MPI_Datatype type) {
    add({&peers_.link_to(rank).fetched, 1, bytes_of(count, type)});
  }

  /// Counts and datatypes are one value for all blocks, or arrays with one for each.
  void sent_to_all(auto counts, auto types) {
    if constexpr (std::is_integral_v<decltype(counts)>) {
      const Weight bytes = bytes_of(counts, types);
      if (bytes == 0) return;
      const Peers::ToAll& to_all = peers_.to_all(bytes, traits_);
      add({to_all.blocks, to_all.messages, bytes});
      if (to_all.calls) add({to_all.calls, 1, bytes});
    } else {
      sent_blocks(Collective::alltoallv, peers_.size(), std::identity(), counts, types);
    }
  }

  void sent_to_neighbours(auto counts, auto types) {
    const std::vector<int>& to = peers_.neighbours();
    sent_blocks(
        Collective::neighbour, static_cast<int>(to.size()), [&](int block) { return to[block]; },
        counts, types);
  }

  void reduces_with(MPI_Op op) {
    if (op != MPI_SUM && op != MPI_MAX && op != MPI_MIN && peers_.rank() == 0)
      traits_ |= ask_for_traits(op);
  }

  void reads_from(const void* buffer) {
    if (buffer == MPI_IN_PLACE) traits_ |= in_place;
  }

  /// A collective whose messages MPI chooses. `counts` is of the buffer, or of each rank's block.
  void called(Collective kind, int root, auto counts, MPI_Datatype type) {
    if (peers_.rank() != 0) return;
    if constexpr (std::is_integral_v<decltype(counts)>) {
      note(kind, root, bytes_of(counts, type));
    } else {
      const MPI_Count total = std::reduce(counts, counts + peers_.size(), MPI_Count{0});
      note(kind, root, bytes_of(total, type) / peers_.size());
    }
  }

  /// A gather or scatter, in which the root and the others each have arguments that mean nothing.
  void called(Collective kind, int root, MPI_Count roots_count, MPI_Datatype roots_type,
              MPI_Count count, MPI_Datatype type) {
    called(kind, root, root == 0 ? roots_count : count, root == 0 ? roots_type : type);
  }

  /// A block that goes straight to or from the root. Blocks differ, so each rank counts its own,
  /// as a collective of two.
  void with_root(Collective kind, int root, MPI_Count count, MPI_Datatype type) {
    if (peers_.rank() != root && peers_.rank() != MPI_UNDEFINED)
      note(kind, root, bytes_of(count, type));
  }

 private:
  template <class Value, class Argument>
  static Value of_block(Argument argument, int block) {
    if constexpr (std::is_convertible_v<Argument, Value>) {
      return argument;
    } else {
      return argument[block];
    }
  }

  /// With a count of zero, the type may be null.
  static Weight bytes_of(MPI_Count count, MPI_Datatype type) {
    if (count == 0) return 0;
    const MPI_Count known = Ledger::type_sizes.find_at_once(type);
    return count * (known != 0 ? known : ask_for_size(type));
  }

  void add(Increment increment) {
    if constexpr (form == CallForm::persistent) {
      each_start_->increments.push_back(increment);
    } else {
      Ledger::add(increment);
    }
  }

  void sent_blocks(Collective kind, int blocks, auto rank_of, auto counts, auto types) {
    Weight total = 0;
    for (int block = 0; block < blocks; ++block) {
      const auto count = of_block<MPI_Count>(counts, block);
      if (count <= 0 || rank_of(block) == MPI_PROC_NULL) continue;
      const Weight bytes = bytes_of(count, of_block<MPI_Datatype>(types, block));
      add({&peers_.link_to(rank_of(block)).sent, 1, bytes});
      total += bytes;
    }
    if (peers_.rank() == 0) note(kind, 0, total / std::max(1, blocks));
  }

  void note(Collective kind, int root, Weight bytes) {
    // MPI returns at once from any other collective that has no data.
    if (bytes > 0 || kind == Collective::barrier || kind >= Collective::alltoallv)
      add({&peers_.counter_for(kind, traits_, bytes, root), 1, bytes});
  }

  Peers& peers_;
  EachStart* each_start_;
  unsigned traits_ = form == CallForm::blocking ? 0U : nonblocking;
};

/// Called after the program's call, while its message is already on the way.
template <CallForm form>
void count_call(auto handle, const MPI_Request* persistent, auto rule) try {
  if constexpr (form == CallForm::persistent) {
    if (Ledger::state == Ledger::State::off || Inside::now()) return;
    EachStart each_start;
    Peers& peers = Peers::of(handle);
    Tally<form> tally(peers, &each_start);
    rule(tally);
    Ledger& ledger = Ledger::instance();
    const auto lock = ledger.lock();
    each_start.holdings = peers.holdings();
    ledger.persistent[*persistent] = std::move(each_start);
  } else {
    if (Inside::detours != 0) [[unlikely]] {
      if (Ledger::state != Ledger::State::counting || Inside::now()) return;
    }
    Tally<form> tally(Peers::of(handle), nullptr);
    rule(tally);
  }
} catch (const std::exception&) {
  Ledger::is_spoilt = true;
}

}  // namespace toporank::traffic_counter
