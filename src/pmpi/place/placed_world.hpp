#pragma once

#include <mpi.h>
#include <strings.h>

#include <vector>

#include "place/callbacks.hpp"

/// MPI_COMM_WORLD in another order. A split of the real one takes its place in every call, and
/// what is here hides the ways in which a split differs from the world.
namespace toporank {
class Channel;
}

namespace toporank::placed_world {

/// Changes only inside MPI_Init and MPI_Finalize.
inline MPI_Comm substitute = MPI_COMM_WORLD;

inline bool is_placed() { return substitute != MPI_COMM_WORLD; }
inline MPI_Comm in_place_of(MPI_Comm comm) { return comm == MPI_COMM_WORLD ? substitute : comm; }

/// Collective over the real world. From now on this process has `new_rank` in MPI_COMM_WORLD.
void install(const Channel& world, int new_rank, bool keeps_collectives_on_real_world);

/// By placed rank. Empty unless collectives are kept on the real world.
inline std::vector<int>& launch_ranks =
    *new std::vector<int>;  // NOLINT: it outlives exit handlers.

// The communicator for a collective whose result does not depend on the order of the ranks. On the
// real world it has all the fast paths that MPI keeps for that, or for consecutive ranks on a node.

inline MPI_Comm for_barrier(MPI_Comm comm) {
  return launch_ranks.empty() ? in_place_of(comm) : comm;
}

inline MPI_Comm for_bcast(MPI_Comm comm, int& root) {
  if (comm != MPI_COMM_WORLD || static_cast<size_t>(root) >= launch_ranks.size())
    return in_place_of(comm);
  root = launch_ranks[root];
  return comm;
}

inline bool stays_on_real_world(MPI_Comm comm, MPI_Op op) {
  int commutes = op == MPI_SUM || op == MPI_MAX || op == MPI_MIN;
  if (comm != MPI_COMM_WORLD || launch_ranks.empty() || op == MPI_OP_NULL) return false;
  if (!commutes) PMPI_Op_commutative(op, &commutes);
  return commutes != 0;
}

inline MPI_Comm for_allreduce(MPI_Comm comm, MPI_Op op) {
  return stays_on_real_world(comm, op) ? comm : in_place_of(comm);
}

inline MPI_Comm for_reduce(MPI_Comm comm, int& root, MPI_Op op) {
  return stays_on_real_world(comm, op) ? for_bcast(comm, root) : in_place_of(comm);
}

/// Whether `comm` would have this attribute of the real world: as the world, or as a duplicate.
bool inherits_attribute(MPI_Comm comm, int key);

int get_attribute(int (*next)(MPI_Comm, int, void*, int*), MPI_Comm comm, int key, void* value,
                  int* found);

int set_errhandler(int (*next)(MPI_Comm, MPI_Errhandler), MPI_Comm comm, MPI_Errhandler handler);

int create_keyval(auto next, auto copy, auto drop, int* key, void* extra) {
  return next(relayed(copy, Passing::comm_by_value), relayed(drop, Passing::comm_by_value), key,
              extra);
}

int create_errhandler(auto next, auto function, MPI_Errhandler* handler) {
  return next(relayed(function, Passing::comm_by_pointer), handler);
}

/// Gives a session's mpi://WORLD the order of MPI_COMM_WORLD.
int put_in_order(MPI_Group* group);

int group_from_pset(auto next, auto session, const char* pset, MPI_Group* group) {
  const int status = next(session, pset, group);
  const bool is_world = status == MPI_SUCCESS && strcasecmp(pset, "mpi://WORLD") == 0;
  return is_world && is_placed() ? put_in_order(group) : status;
}

}  // namespace toporank::placed_world
