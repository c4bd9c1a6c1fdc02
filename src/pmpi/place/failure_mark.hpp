#pragma once

#include <mpi.h>

#include <filesystem>

/// A placed rank that aborts, crashes or exits with an error holds its job in launch order. The
/// signals by which a scheduler or a user ends a job do not.
namespace toporank::failure_mark {

/// For a placed job. With no `snapshots`, nothing is marked.
void arm(const std::filesystem::path& snapshots, int launch_rank, bool is_verbose);

int abort_job(int (*next)(MPI_Comm, int), MPI_Comm comm, int code);

}  // namespace toporank::failure_mark
