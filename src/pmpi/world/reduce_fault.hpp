#pragma once

/// Before 4.1.2, MPICH's ch4 device loses rank 0's share of an MPI_Reduce of more than 2 kB if that
/// rank is the only one of its communicator on its node. Placing makes such communicators.
namespace toporank {

bool mpi_has_reduce_fault();

/// Has such an MPICH use its portable MPI_Reduce, which is right. All ranks must do so.
void avoid_reduce_fault(bool avoid);

}  // namespace toporank
