// The calls that tell the guard what a program knows: queries, and the making and freeing of
// communicators and windows.
#include <cstring>

#include "pmpi/guard.hpp"
#include "pmpi/interpose.hpp"

namespace toporank {
namespace {

using guard::Derivation;
using guard::Handle;
using guard::Use;

int query(auto& call, Use use, Handle handle) {
  // Another profiler may ask for its own ends while it has some other call of the program's.
  if (this_thread.profiled && std::strcmp(this_thread.profiled, call.name) != 0)
    return call.forward();
  const Inside inside;
  const guard::Ticket ticket = guard::admit(call.name, use, handle);
  if (ticket.error != MPI_SUCCESS) return ticket.error;
  if constexpr (std::is_same_v<decltype(call.real), decltype(&PMPI_Dist_graph_neighbors_count)>) {
    if (ticket.twin != MPI_COMM_NULL) call.template at<0>() = ticket.twin;
  }
  return call.forward();
}

template <Use use>
int queries(auto& call) {
  return query(call, use, {call.template at<0>()});
}

int queries_window(auto& call) {
  return query(call, Use::asks_rank, Handle::of_window(call.template at<0>()));
}

/// The program's attribute callbacks run inside MPI's call, and must be watched too.
template <int result, Derivation how = Derivation::other>
int derives(auto& call) {
  const int status = call.forward();
  if (status != MPI_SUCCESS) return status;
  const Inside inside;
  return guard::derive(call.template at<0>(), {*call.template at<result>()}, how);
}

template <int comm>
int makes_window(auto& call) {
  const Inside inside;
  const int status = call.forward();
  if (status != MPI_SUCCESS) return status;
  return guard::derive(call.template at<comm>(), Handle::of_window(*call.last()),
                       Derivation::other);
}

/// ROMIO duplicates the communicator and asks for its rank, which the program has not.
int opens_file(auto& call) {
  const Inside inside;
  return call.forward();
}

int frees_comm(auto& call) {
  if (call.last()) guard::forget({*call.last()});
  return call.forward();
}

int frees_window(auto& call) {
  if (call.last()) guard::forget(Handle::of_window(*call.last()));
  return call.forward();
}

}  // namespace
}  // namespace toporank

using namespace toporank;

// clang-format off
TOPORANK_WATCH(MPI_Comm_rank,                  2, queries<Use::asks_rank>)
TOPORANK_WATCH(MPI_Comm_group,                 2, queries<Use::asks_rank>)
TOPORANK_WATCH(MPI_Cart_get,                   5, queries<Use::asks_rank>)
TOPORANK_WATCH(MPI_Dist_graph_neighbors_count, 4, queries<Use::counts_neighbours>)
TOPORANK_WATCH(MPI_Dist_graph_neighbors,       7, queries<Use::reads_neighbours>)
TOPORANK_WATCH(MPI_Win_get_group,              2, queries_window)
TOPORANK_WATCH(MPI_File_open,                  5, opens_file)

TOPORANK_REPLACE(MPI_Comm_dup,            2, derives<1, Derivation::duplicate>)
TOPORANK_REPLACE(MPI_Comm_dup_with_info,  3, derives<2, Derivation::duplicate>)
TOPORANK_REPLACE(MPI_Comm_idup,           3, derives<1, Derivation::nonblocking_duplicate>)
#if HAVE_IDUP_WITH_INFO
TOPORANK_REPLACE(MPI_Comm_idup_with_info, 4, derives<2, Derivation::nonblocking_duplicate>)
#endif
TOPORANK_WATCH(MPI_Comm_split,            4, derives<3>)
TOPORANK_WATCH(MPI_Comm_split_type,       5, derives<4>)
TOPORANK_WATCH(MPI_Comm_create,           3, derives<2>)
TOPORANK_WATCH(MPI_Comm_create_group,     4, derives<3>)
TOPORANK_WATCH(MPI_Cart_sub,              3, derives<2>)

TOPORANK_WATCH(MPI_Win_create,            6, makes_window<4>)
TOPORANK_WATCH(MPI_Win_allocate,          6, makes_window<3>)
TOPORANK_WATCH(MPI_Win_allocate_shared,   6, makes_window<3>)
TOPORANK_WATCH(MPI_Win_create_dynamic,    3, makes_window<1>)
#if HAVE_LARGE_COUNT
TOPORANK_WATCH(MPI_Win_create_c,          6, makes_window<4>)
TOPORANK_WATCH(MPI_Win_allocate_c,        6, makes_window<3>)
TOPORANK_WATCH(MPI_Win_allocate_shared_c, 6, makes_window<3>)
#endif

// Whoever frees a handle, MPI may hand the same value out again.
TOPORANK_INTERPOSE(MPI_Comm_free,       1, true, frees_comm)
TOPORANK_INTERPOSE(MPI_Comm_disconnect, 1, true, frees_comm)
TOPORANK_INTERPOSE(MPI_Win_free,        1, true, frees_window)
// clang-format on
