#pragma once

#include <mpi.h>

#include <functional>
#include <optional>

#include "model/binding.hpp"

/// What the drop-in does in MPI_Init, and as MPI_Finalize begins.
namespace toporank {

/// Runs MPI's own `init`, and then places the world and starts to count.
int initialise_with(const std::function<int()>& init);

int initialise(auto next, auto... arguments) {
  return initialise_with([&] { return next(arguments...); });
}

int abort_job(int (*next)(MPI_Comm, int), MPI_Comm comm, int code);

/// Collective. For a program that has only sessions, which is counted but not placed.
void begin_run_without_world(MPI_Comm all);

/// Collective. Keeps what has been counted, and says the closing line.
void end_run(MPI_Comm all);

bool has_run();

/// Whether MPI_COMM_WORLD can be used.
bool has_world();

/// Whether a process of `comm` is of another job, and so may lack the drop-in.
bool reaches_another_job(MPI_Comm comm);

/// Where the ranks of `comm` run, without communicating. Known only under constructors=all, where
/// MPI_Init finds it out: MPI_Cart_map is a local call, and must agree with MPI_Cart_create.
std::optional<RankLayout> known_layout(MPI_Comm comm);

}  // namespace toporank
