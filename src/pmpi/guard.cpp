#include "pmpi/guard.hpp"

#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "pmpi/interpose.hpp"
#include "runtime/announce.hpp"

namespace toporank::guard {

/// One bit each, so that the vote is an OR. A rank that never uses the family stays undecided.
enum Case : int { undecided = 0, knows_role = 1, uses_twin = 2, refused = 4 };

struct Family {
  OwnedComm votes;
  int size = 0;
  bool speaks = false;
  bool degrees_moved = false;
  std::shared_ptr<Family> parent;  ///< If its communicator was made from a guarded one.

  Case own_case = undecided;
  bool has_read_neighbours = false;
  bool voted = false;
  int tally = 0;
  MPI_Request vote = MPI_REQUEST_NULL;
  bool watching = true;
  int members = 0;

  bool counted() const { return voted && vote == MPI_REQUEST_NULL; }
  bool split_vote() const { return counted() && (tally & (tally - 1)) != 0; }
};

namespace {

constexpr unsigned calls_between_sweeps = 64;

struct Member {
  std::shared_ptr<Family> family;
  OwnedComm twin;
  MPI_Request twin_ready = MPI_REQUEST_NULL;
  bool spans_family = false;
};

struct State {
  std::recursive_mutex mutex;  // Freeing a twin comes back through our MPI_Comm_free.
  std::map<Handle, Member> members;
  std::list<std::shared_ptr<Family>> families;
  std::map<MPI_Request, Ticket> tickets;
  unsigned calls_passed = 0;
  bool told_of_twin = false;
  bool told_of_refusal = false;
};

/// Never destroyed, since a program may call MPI_Finalize while it exits.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

void stop_watching(Family& family) {
  if (!std::exchange(family.watching, false)) return;
  --watched_families;
  --watchers;
}

void cast_vote(Family& family) {
  if (std::exchange(family.voted, true)) return;
  family.tally = family.own_case;
  PMPI_Iallreduce(MPI_IN_PLACE, &family.tally, 1, MPI_INT, MPI_BOR, family.votes.get(),
                  &family.vote);
}

void count_votes(Family& family) {
  if (!family.voted || family.votes.get() == MPI_COMM_NULL) return;
  int done = 0;
  PMPI_Test(&family.vote, &done, MPI_STATUS_IGNORE);
  if (!done) return;
  family.votes = {};
  if (family.split_vote()) return;
  std::erase_if(state().tickets,
                [&](const auto& entry) { return entry.second.pending.get() == &family; });
  holds_requests = !state().tickets.empty();
  if (family.tally == knows_role) stop_watching(family);
}

void decide(Family& family, Case decision) {
  if (family.own_case != undecided) return;
  family.own_case = decision;
  cast_vote(family);
  if (decision == knows_role && family.parent) decide(*family.parent, decision);
}

/// A family outlives its last member until its vote is in, since MPI_Comm_free must not wait.
void sweep_families() {
  state().families.remove_if([](const std::shared_ptr<Family>& family) {
    count_votes(*family);
    return family->members == 0 && family->counted();
  });
}

void join(Handle handle, Member member) {
  ++member.family->members;
  state().members[handle] = std::move(member);
}

/// Called without the lock: the program's error handler may do anything.
int raise(Handle handle, const std::string& cause) {
  const std::string message =
      cause +
      ". With reorder=1 a process plays the role of its rank in the new communicator: call "
      "MPI_Comm_rank on it first, on every rank, and use the data of that rank; or pass reorder=0. "
      "TOPORANK_GUARD=off (guard=off) turns this check off, and TOPORANK_MODE=off the reordering";
  static const int code = [&] {
    int added = MPI_ERR_TOPOLOGY;
    PMPI_Add_error_code(MPI_ERR_TOPOLOGY, &added);
    PMPI_Add_error_string(
        added,
        "toporank: the program ignores its rank in a reordered communicator; call "
        "MPI_Comm_rank on it first, or pass reorder=0 (guard=off turns this check off)");
    return added;
  }();
  std::unique_lock lock(state().mutex);
  // Every rank says it, since the first to abort may end the others before they can.
  if (!std::exchange(state().told_of_refusal, true)) say(message);
  lock.unlock();
  if (handle.window != MPI_WIN_NULL) {
    PMPI_Win_call_errhandler(handle.window, code);
  } else if (handle.comm != MPI_COMM_NULL) {
    PMPI_Comm_call_errhandler(handle.comm, code);
  }
  return code;
}

constexpr const char* split_vote_cause =
    "the ranks use a reordered communicator in different ways: some asked for their new rank, "
    "and some did not";

/// Applies one call to a rank's case. Returns why it is refused, or null.
const char* judge(Family& family, Use use, bool has_twin) {
  const bool on_twin = family.own_case == uses_twin;
  constexpr const char* would_expose =
      "would expose the new ranks of a communicator whose neighbourhood collectives have run "
      "unreordered";
  switch (use) {
    case Use::neutral: return nullptr;
    case Use::asks_rank: decide(family, knows_role); return on_twin ? would_expose : nullptr;
    case Use::counts_neighbours:
      // Bindings ask this for the program. Where all degrees stay, the answer gives nothing away.
      family.has_read_neighbours |= family.degrees_moved && !on_twin;
      return nullptr;
    case Use::reads_neighbours:
      family.has_read_neighbours |= !on_twin;
      return on_twin ? would_expose : nullptr;
    case Use::neighbour_collective:
      if (has_twin && !family.has_read_neighbours) decide(family, uses_twin);
      if (has_twin && family.own_case == uses_twin) return nullptr;
      break;
    case Use::point_to_point:
    case Use::ordered_collective: break;
  }
  decide(family, refused);
  if (family.own_case == knows_role) return nullptr;
  if (on_twin) return would_expose;
  return family.has_read_neighbours
             ? "was called after the program read its neighbours in a reordered communicator, but "
               "it never asked for its rank there"
             : "depends on the order of the ranks in a reordered communicator, but the program "
               "never asked for its rank there";
}

}  // namespace

int family_count() {
  const std::lock_guard lock(state().mutex);
  sweep_families();
  int count = 0;
  for (const auto& family : state().families) count += family->members > 0;
  return count;
}

void watch(MPI_Comm comm, OwnedComm twin, OwnedComm votes, bool degrees_moved, int verbose) {
  const Channel channel(comm);
  auto family = std::make_shared<Family>();
  family->votes = std::move(votes);
  family->size = channel.size();
  family->speaks = channel.is_root() && verbose > 0;
  family->degrees_moved = degrees_moved;
  const std::lock_guard lock(state().mutex);
  state().families.push_back(family);
  join({comm}, {family, std::move(twin), MPI_REQUEST_NULL, true});
  ++watched_families;
  ++watchers;
}

void unwatch(MPI_Comm comm) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().members.find({comm});
  if (found == state().members.end()) return;
  found->second.family->voted = true;  // Not all ranks have the family, so there can be no vote.
  found->second.family->votes = {};
  forget({comm});
}

Ticket admit(const char* call, Use use, Handle handle) {
  Ticket ticket;
  ticket.handle = handle;
  if (use == Use::neutral || watched_families.load(std::memory_order_relaxed) == 0) return ticket;
  std::unique_lock lock(state().mutex);
  const auto found = state().members.find(handle);
  if (found == state().members.end() || !found->second.family->watching) {
    // A family that is never used again must still learn of its vote, to stop slowing other calls.
    if (++state().calls_passed % calls_between_sweeps == 0) sweep_families();
    return ticket;
  }
  Member& member = found->second;
  Family& family = *member.family;
  const char* refusal = judge(family, use, member.twin.get() != MPI_COMM_NULL);
  count_votes(family);
  const bool communicates = use >= Use::point_to_point;
  if (refusal || (communicates && family.split_vote())) {
    lock.unlock();
    ticket.error = raise(handle, refusal ? fmt::format("{} {}", call, refusal) : split_vote_cause);
    return ticket;
  }
  if (communicates && !family.counted()) {
    ticket.pending = member.family;
    // All ranks of a collective have voted when they start it, so waiting for the vote is safe.
    ticket.needs_vote = use != Use::point_to_point && member.spans_family;
  }
  if (family.own_case != uses_twin ||
      (use != Use::neighbour_collective && use != Use::counts_neighbours))
    return ticket;
  if (family.speaks && !std::exchange(state().told_of_twin, true)) {
    say(fmt::format(
        "{}: the program never asked for its new rank, so it gets the results of reorder=0, and "
        "no gain. To gain, call MPI_Comm_rank on the new communicator and use that rank's data",
        call));
  }
  lock.unlock();
  PMPI_Wait(&member.twin_ready, MPI_STATUS_IGNORE);
  ticket.twin = member.twin.get();
  if (ticket.twin != MPI_COMM_NULL) copy_error_handler(handle.comm, ticket.twin);
  return ticket;
}

int poll(const Ticket& ticket, bool& open) {
  std::unique_lock lock(state().mutex);
  Family& family = *ticket.pending;
  count_votes(family);
  open = !family.counted();
  if (!family.split_vote()) return MPI_SUCCESS;
  const bool still_exists = state().members.contains(ticket.handle);
  lock.unlock();
  return raise(still_exists ? ticket.handle : Handle{MPI_COMM_WORLD}, split_vote_cause);
}

int await(const Ticket& ticket) {
  for (bool open = true;; std::this_thread::yield()) {
    const int error = poll(ticket, open);
    if (!open) return error;
  }
}

void hold(MPI_Request request, const Ticket& ticket) {
  const std::lock_guard lock(state().mutex);
  if (!ticket.pending->counted() || ticket.pending->split_vote()) state().tickets[request] = ticket;
  holds_requests = !state().tickets.empty();
}

std::optional<Ticket> held(MPI_Request request) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().tickets.find(request);
  return found == state().tickets.end() ? std::nullopt : std::optional(found->second);
}

void release(MPI_Request request) {
  const std::lock_guard lock(state().mutex);
  state().tickets.erase(request);
  holds_requests = !state().tickets.empty();
}

int derive(MPI_Comm parent, Handle child, Derivation how) {
  std::unique_lock lock(state().mutex);
  const auto found = state().members.find({parent});
  if (found == state().members.end() || child == Handle{}) return MPI_SUCCESS;
  Member& source = found->second;
  if (const auto own = state().members.find(child); own != state().members.end()) {
    own->second.family->parent = source.family;
    return MPI_SUCCESS;
  }
  lock.unlock();

  Member member{source.family, {}, MPI_REQUEST_NULL, source.spans_family};
  int status = MPI_SUCCESS;
  if (how == Derivation::other) {
    member.spans_family =
        child.comm != MPI_COMM_NULL && Channel(child.comm).size() == source.family->size;
  } else if (source.twin.get() != MPI_COMM_NULL) {
    // Even on a rank that knows its role: another may not have decided yet, and this is collective.
    PMPI_Wait(&source.twin_ready, MPI_STATUS_IGNORE);
    status = how == Derivation::duplicate
                 ? PMPI_Comm_dup(source.twin.get(), member.twin.out())
                 : PMPI_Comm_idup(source.twin.get(), member.twin.out(), &member.twin_ready);
  }
  lock.lock();
  join(child, std::move(member));
  return status;
}

void forget(Handle handle) {
  std::unique_lock lock(state().mutex);
  auto node = state().members.extract(handle);
  if (!node) return;
  const Inside inside;
  Family& family = *node.mapped().family;
  if (--family.members == 0) {
    cast_vote(family);
    stop_watching(family);
  }
  lock.unlock();
  PMPI_Wait(&node.mapped().twin_ready, MPI_STATUS_IGNORE);
  node = {};
}

void finish() {
  const std::lock_guard lock(state().mutex);
  for (const auto& family : state().families) cast_vote(*family);
  for (const auto& family : state().families) {
    wait_politely(family->vote);
    family->votes = {};
    stop_watching(*family);
  }
  while (!state().members.empty()) forget(state().members.begin()->first);
  state().families.clear();
  state().tickets.clear();
  holds_requests = false;
}

}  // namespace toporank::guard
