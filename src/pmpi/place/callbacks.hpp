#pragma once

/// MPI hands callbacks the communicator that stands in for MPI_COMM_WORLD, and programs compare it
/// with MPI_COMM_WORLD. So MPI gets a relay in place of each callback, which swaps the handle back.
namespace toporank {

/// How a callback takes its first parameter.
enum class Passing { comm_by_value, comm_by_pointer, fortran };

/// The relay for a callback. It is the callback itself if that is null, if the world is not placed,
/// or if the program has had hundreds of different ones.
void* relay_for(void* callback, Passing passing);

template <class Function>
Function* relayed(Function* callback, Passing passing) {
  return reinterpret_cast<Function*>(relay_for(reinterpret_cast<void*>(callback), passing));
}

}  // namespace toporank
