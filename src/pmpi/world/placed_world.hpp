#pragma once

#include <mpi.h>

#include "pmpi/world/callbacks.hpp"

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
void install(const Channel& world, int new_rank);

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

}  // namespace toporank::placed_world
