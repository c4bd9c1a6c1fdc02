#pragma once

#include <mpi.h>

#include <vector>

namespace toporank {

/// Whether MPI_COMM_WORLD can be used.
bool has_world();

/// MPI_UNDEFINED for a process of another job.
std::vector<int> world_ranks_of(MPI_Comm comm);

/// Whether a process of `comm` is of another job, and so may lack the drop-in.
bool reaches_another_job(MPI_Comm comm);

}  // namespace toporank
