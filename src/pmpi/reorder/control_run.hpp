#pragma once

#include <mpi.h>

/// For the control run of `toporank verify`: output that stays the same when the exchanges carry
/// zeros does not depend on them, and so says nothing about reordering.
namespace toporank::control_run {

const void* zeros_in_place_of(const void* buffer, MPI_Comm comm);

}  // namespace toporank::control_run
