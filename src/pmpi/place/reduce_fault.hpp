#pragma once

#include <mpi.h>

#include <cstdint>

namespace toporank {
class Channel;
}

/// Some MPIs that derive from MPICH lose rank 0's share of a long MPI_Reduce if that rank is the
/// only one of its communicator on its node. Placing makes such communicators. Their MPI_Ireduce is
/// right, and goes by node as well.
namespace toporank::reduce_fault {

/// Collective over the real world. Tries the faulty shape, since no version tells which MPIs have
/// it. `role` is 0 for one rank, 1 and 2 for two that share another node, and negative for the
/// rest.
void probe(const Channel& world, int role);

/// The longest MPI_Reduce that has come out right, if a longer one has not.
inline std::int64_t safe_bytes = INT64_MAX;

bool is_long_and_ours(MPI_Count count, MPI_Datatype type, MPI_Comm comm);

inline bool may_strike(MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
  return safe_bytes != INT64_MAX && is_long_and_ours(count, type, comm);
}

int reduce(const void* in, void* out, MPI_Count count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm);

/// Only this call makes a communicator with processes of another job, which use MPI_Reduce.
int merge(int (*next)(MPI_Comm, int, MPI_Comm*), MPI_Comm comm, int high, MPI_Comm* merged);

}  // namespace toporank::reduce_fault
