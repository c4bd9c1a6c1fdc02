#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>
#include <optional>

#include "runtime/channel.hpp"

/// Protects programs that pass reorder=1 and then ignore their new rank.
///
/// A reordered communicator and all that is derived from it form a family. Each rank decides once,
/// from its own calls, whether it knows its role, needs the unreordered twin, or must be refused,
/// and then votes in a nonblocking reduction. Collectives complete only after the vote, so ranks
/// that decided differently get an error instead of each other's data.
namespace toporank::guard {

/// A communicator or a window. The two may be the same C type, so they are told apart by name.
struct Handle {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Win window = MPI_WIN_NULL;

  static Handle of_window(MPI_Win window) { return {MPI_COMM_NULL, window}; }
  bool operator==(const Handle&) const = default;
  bool operator<(const Handle& other) const {
    return std::pair(comm, window) < std::pair(other.comm, other.window);
  }
};

/// What a call does with the ranks of its communicator.
enum class Use {
  neutral,
  asks_rank,
  counts_neighbours,
  reads_neighbours,
  point_to_point,
  ordered_collective,
  neighbour_collective
};

struct Family;

/// The guard's answer to one call.
struct Ticket {
  int error = MPI_SUCCESS;          ///< Already raised; the call must return it.
  MPI_Comm twin = MPI_COMM_NULL;    ///< If set, the call must go there.
  std::shared_ptr<Family> pending;  ///< Set while the vote is open.
  bool needs_vote = false;          ///< The call may not complete before the vote does.
  Handle handle;
};

/// Each guarded communicator costs MPI up to two more, of which MPICH has 2,048 in all.
inline constexpr int most_families = 256;
int family_count();

/// Starts to guard `comm`. `twin` is the same graph unreordered, and `votes` is private.
/// `degrees_moved` says whether any process's numbers of neighbours differ between the two.
void watch(MPI_Comm comm, OwnedComm twin, OwnedComm votes, bool degrees_moved, int verbose);

/// Undoes watch(), where that failed on another rank.
void unwatch(MPI_Comm comm);

Ticket admit(const char* call, Use use, Handle handle);

/// Looks at the vote without blocking. Returns an error, already raised, if the ranks differ, and
/// sets `open` to whether the vote is still open.
int poll(const Ticket& ticket, bool& open);

/// Blocks until the vote is in.
int await(const Ticket& ticket);

/// Keeps the ticket of a nonblocking or persistent call for those that complete its request.
void hold(MPI_Request request, const Ticket& ticket);
std::optional<Ticket> held(MPI_Request request);
void release(MPI_Request request);

/// Written under the guard's lock, and read without it so that idle wrappers cost nothing.
inline std::atomic<bool> holds_requests{false};
inline std::atomic<int> watched_families{0};

/// Makes `child` one of the family of `parent`, if that has one. A duplicate keeps its topology,
/// and so gets a twin of its own.
enum class Derivation { other, duplicate, nonblocking_duplicate };
int derive(MPI_Comm parent, Handle child, Derivation how);

void forget(Handle handle);

/// Collective over all that are guarded, at MPI_Finalize: completes the open votes.
void finish();

}  // namespace toporank::guard
