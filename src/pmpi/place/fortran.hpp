#pragma once

#include "calls/inside.hpp"
#include "place/placed_world.hpp"

/// The calls that Fortran bindings make without the C names. All three bindings pass every argument
/// by reference, and a handle as one integer; mpi_f08 passes null for an absent `ierror`.
namespace toporank::fortran {

#ifdef MPI_ABI_VERSION
inline int handle_of(MPI_Comm comm) { return PMPI_Comm_toint(comm); }
inline MPI_Comm comm_of(int handle) { return PMPI_Comm_fromint(handle); }
#else
// In MPICH these are macros. In Open MPI they end a program that has not started MPI.
inline int handle_of(MPI_Comm comm) { return PMPI_Comm_c2f(comm); }
inline MPI_Comm comm_of(int handle) { return PMPI_Comm_f2c(handle); }
#endif

inline int value_at(void* reference) { return *static_cast<int*>(reference); }

void on_placed_world(auto next, void* comm, auto... rest) {
  if (!placed_world::is_placed() || value_at(comm) != handle_of(MPI_COMM_WORLD))
    return next(comm, rest...);
  int substitute = handle_of(placed_world::substitute);
  next(&substitute, rest...);
}

void get_attribute(auto next, void* comm, void* key, void* value, void* found, void* ierror) {
  int status = MPI_SUCCESS;
  on_placed_world(next, comm, key, value, found, &status);
  if (placed_world::is_placed() && status == MPI_SUCCESS && value_at(found) == 0 &&
      placed_world::inherits_attribute(comm_of(value_at(comm)), value_at(key))) {
    int world = handle_of(MPI_COMM_WORLD);
    next(&world, key, value, found, &status);
  }
  if (ierror) *static_cast<int*>(ierror) = status;
}

// A binding may go on to the C name, which must not relay these callbacks as if they were C's.

void create_keyval(auto next, void* copy, void* drop, auto... rest) {
  copy = relay_for(copy, Passing::fortran);
  drop = relay_for(drop, Passing::fortran);
  const Inside inside;
  next(copy, drop, rest...);
}

void create_errhandler(auto next, void* function, auto... rest) {
  function = relay_for(function, Passing::fortran);
  const Inside inside;
  next(function, rest...);
}

}  // namespace toporank::fortran
