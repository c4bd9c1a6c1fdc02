#pragma once

#include <type_traits>

#include "pmpi/interpose.hpp"
#include "pmpi/recorder.hpp"
#include "pmpi/watchful_calls.hpp"

/// The vocabulary of the table in traffic_calls.cpp. Numbers are positions among a call's
/// arguments, from zero; all forms of a call have them in the same places.
namespace toporank::rules {

using guard::Use;
using recorder::Tally;

// What a call means to the guard.

template <Use use>
struct Always {
  static Use of(auto& /*call*/) { return use; }
};
using Pair = Always<Use::point_to_point>;
using Ordered = Always<Use::ordered_collective>;
using Neighbourly = Always<Use::neighbour_collective>;

/// Rank 0 never moves, so a call that singles out only that rank does not depend on the order.
template <int root>
struct Rooted {
  static Use of(auto& call) {
    return call.template at<root>() == 0 ? Use::neutral : Use::ordered_collective;
  }
};

template <int op, class Otherwise = Always<Use::neutral>>
struct Reduces {
  static Use of(auto& call) {
    int commutes = 1;
    if (call.template at<op>() != MPI_OP_NULL)
      PMPI_Op_commutative(call.template at<op>(), &commutes);
    return commutes ? Otherwise::of(call) : Use::ordered_collective;
  }
};

// What it sends, for the recorder.

struct Uncounted {};

template <int count, int type, int peer>
struct Sends {
  static void tally(auto& call, Tally& tally) {
    tally.sent(call.template at<peer>(), call.template at<count>(), call.template at<type>());
  }
};

template <int count, int type, int peer>
struct Fetches {
  static void tally(auto& call, Tally& tally) {
    tally.fetched(call.template at<peer>(), call.template at<count>(), call.template at<type>());
  }
};

struct SendsPartitions {
  static void tally(auto& call, Tally& tally) {
    tally.sent(call.template at<4>(), call.template at<1>() * call.template at<2>(),
               call.template at<3>());
  }
};

struct GetsAndAccumulates {
  static void tally(auto& call, Tally& tally) {
    if (call.template at<10>() != MPI_NO_OP) Sends<1, 2, 6>::tally(call, tally);
    Fetches<4, 5, 6>::tally(call, tally);
  }
};

struct FetchesAndOperates {
  static void tally(auto& call, Tally& tally) {
    tally.sent(call.template at<3>(), call.template at<5>() != MPI_NO_OP, call.template at<2>());
    tally.fetched(call.template at<3>(), 1, call.template at<2>());
  }
};

struct ComparesAndSwaps {
  static void tally(auto& call, Tally& tally) {
    tally.sent(call.template at<4>(), 2, call.template at<3>());
    tally.fetched(call.template at<4>(), 1, call.template at<3>());
  }
};

/// A count or datatype is one value for all blocks, or an array with one for each.
template <class Value, class Argument>
Value for_block(Argument argument, int block) {
  if constexpr (std::is_convertible_v<Argument, Value>) {
    return argument;
  } else {
    return argument[block];
  }
}

template <int count, int type>
void tally_block(auto& call, Tally& tally, int block, int peer) {
  tally.sent(peer, for_block<MPI_Count>(call.template at<count>(), block),
             for_block<MPI_Datatype>(call.template at<type>(), block));
}

/// In place, the receive arguments describe what is sent.
template <int count, int type, int receive_count, int receive_type>
struct SendsToAll {
  static void tally(auto& call, Tally& tally) {
    for (int peer = 0, size = tally.group_size(); peer < size; ++peer) {
      if (call.template at<0>() == MPI_IN_PLACE) {
        tally_block<receive_count, receive_type>(call, tally, peer, peer);
      } else {
        tally_block<count, type>(call, tally, peer, peer);
      }
    }
  }
};

template <int count, int type>
struct SendsToNeighbours {
  static void tally(auto& call, Tally& tally) {
    int block = 0;
    for (const int peer : tally.destinations())
      tally_block<count, type>(call, tally, block++, peer);
  }
};

// How it completes.

struct Blocking {};
struct Nonblocking {};
struct Persistent {};

template <int buffer, int peer>
guard::Message message(auto& call) {
  return {call.template at<buffer>(), call.template at<buffer + 1>(),
          call.template at<buffer + 2>(), call.template at<peer>(), call.template at<peer + 1>()};
}

/// The forms that block on one partner, with the way to do the same while watching the vote.
template <guard::SendMode mode>
struct BlockingSend {
  static int watchfully(auto& call, const guard::Ticket& ticket) {
    return guard::exchange(ticket, message<0, 3>(call), mode, {}, MPI_STATUS_IGNORE);
  }
};

struct BlockingReceive {
  static int watchfully(auto& call, const guard::Ticket& ticket) {
    return guard::exchange(ticket, {}, {}, message<0, 3>(call), call.last());
  }
};

template <int in_buffer, int source>
struct BlockingExchange {
  static int watchfully(auto& call, const guard::Ticket& ticket) {
    return guard::exchange(ticket, message<0, 3>(call), {}, message<in_buffer, source>(call),
                           call.last());
  }
};

struct BlockingProbe {
  static int watchfully(auto& call, const guard::Ticket& ticket) {
    return guard::repeat_until(ticket, [&](int* found) {
      return std::apply(
          [&](int source, int tag, MPI_Comm comm, auto... results) {
            if constexpr (sizeof...(results) == 1) {
              return PMPI_Iprobe(source, tag, comm, found, results...);
            } else {
              return PMPI_Improbe(source, tag, comm, found, results...);
            }
          },
          call.arguments);
    });
  }
};

// Where its communicator or window is.

template <int position>
struct OnComm {
  static guard::Handle of(auto& call) { return {call.template at<position>()}; }
  static void redirect(auto& call, MPI_Comm twin) { call.template at<position>() = twin; }
};

template <int position>
struct OnWindow {
  static guard::Handle of(auto& call) {
    return guard::Handle::of_window(call.template at<position>());
  }
  static void redirect(auto& /*call*/, MPI_Comm /*twin*/) {}
};

template <class Form, class Place, class Meaning, class Volume>
bool is_wanted() {
  return is_watched() && (!std::is_same_v<Volume, Uncounted> ||
                          guard::watched_families.load(std::memory_order_relaxed) != 0);
}

/// The one body of every call in the table.
template <class Form, class Place, class Meaning, class Volume>
int communicate(auto& call) {
  constexpr bool is_persistent = std::is_same_v<Form, Persistent>;
  constexpr bool has_request = is_persistent || std::is_same_v<Form, Nonblocking>;
  const Inside inside;
  int status = MPI_SUCCESS;
  if (guard::watched_families.load(std::memory_order_relaxed) == 0) {
    status = call.forward();
  } else {
    const guard::Ticket ticket = guard::admit(call.name, Meaning::of(call), Place::of(call));
    if (ticket.error != MPI_SUCCESS) return ticket.error;
    if (const int error = !has_request && ticket.needs_vote ? guard::await(ticket) : MPI_SUCCESS)
      return error;
    if (ticket.twin != MPI_COMM_NULL) Place::redirect(call, ticket.twin);
    if constexpr (requires { Form::watchfully(call, ticket); }) {
      status = ticket.pending ? Form::watchfully(call, ticket) : call.forward();
    } else {
      status = call.forward();
    }
    if constexpr (has_request) {
      if (ticket.pending && status == MPI_SUCCESS) guard::hold(*call.last(), ticket);
    }
  }
  // Counted after the call, while the message is already on its way.
  if constexpr (!std::is_same_v<Volume, Uncounted>) {
    if (status != MPI_SUCCESS || !recorder::is_on()) return status;
    try {
      const MPI_Request* request = nullptr;
      if constexpr (is_persistent) request = call.last();
      Tally tally(Place::of(call), request);
      Volume::tally(call, tally);
    } catch (const std::exception&) {
      recorder::spoil();
    }
  }
  return status;
}

}  // namespace toporank::rules
