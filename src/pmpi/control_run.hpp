#pragma once

#include <mpi.h>

/// For the control run of `toporank verify`: output that stays the same when the exchanges carry
/// zeros does not depend on them, and so says nothing about reordering.
namespace toporank::control_run {

extern const bool is_running;

const void* zeros_in_place_of(const void* buffer, MPI_Comm comm);

/// What is to be sent for the program's buffer.
inline const void* sent_for(const void* buffer, MPI_Comm comm) {
  return is_running ? zeros_in_place_of(buffer, comm) : buffer;
}

}  // namespace toporank::control_run
