#pragma once

#include <mpi.h>

#include <functional>

/// What the drop-in does in MPI_Init, and as MPI_Finalize begins.
namespace toporank {

/// By this process's environment. If not, no code for placing runs.
bool is_asked_to_place();

/// Runs `init`, which calls `next`. Then it places the world, if that is asked for, and starts to
/// count.
int initialise_with(const std::function<int()>& init, const void* next);

int initialise(auto next, auto... arguments) {
  return initialise_with([&] { return next(arguments...); }, reinterpret_cast<const void*>(next));
}

/// Collective. For a program that has only sessions, which is counted but not placed.
void begin_run_without_world(MPI_Comm all);

/// Collective. Keeps what has been counted, and says the closing line.
void end_run(MPI_Comm all);

bool has_run();

}  // namespace toporank
