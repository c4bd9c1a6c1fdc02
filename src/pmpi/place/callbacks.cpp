#include "place/callbacks.hpp"

#include <array>
#include <cstdint>
#include <mutex>
#include <utility>

#include "calls/inside.hpp"
#include "place/fortran.hpp"
#include "place/placed_world.hpp"

namespace toporank {
namespace {

/// All of a callback's parameters are integers or pointers, and there are at most seven.
using Word = std::uintptr_t;
using Callback = int(Word, Word, Word, Word, Word, Word, Word);

/// An error handler is not told which one it is, so each needs a function of its own.
constexpr size_t relay_count = 256;

std::array<std::pair<void*, Passing>, relay_count> callbacks;

[[gnu::noinline]] int pass_on(size_t index, Word first, Word b, Word c, Word d, Word e, Word f,
                              Word g) {
  const auto [callback, passing] = callbacks[index];
  MPI_Comm world = MPI_COMM_WORLD;
  int fortran_world = 0;
  // The casts are C's, since a handle is an int in one MPI and a pointer in another.
  if (passing == Passing::comm_by_value) {
    if ((MPI_Comm)first == placed_world::substitute) first = (Word)world;
  } else if (passing == Passing::comm_by_pointer) {
    if (*(MPI_Comm*)first == placed_world::substitute) first = (Word)&world;
  } else {
    fortran_world = fortran::handle_of(world);
    if (*(int*)first == fortran::handle_of(placed_world::substitute)) first = (Word)&fortran_world;
  }
  // Error handlers are variadic, and other functions do not mind being called so.
  return reinterpret_cast<int (*)(Word, ...)>(callback)(first, b, c, d, e, f, g);
}

constexpr auto relays = []<size_t... index>(std::index_sequence<index...> /*all*/) {
  return std::array<Callback*, relay_count>{
      [](auto... words) { return pass_on(index, words...); }...};
}
(std::make_index_sequence<relay_count>());

}  // namespace

void* relay_for(void* callback, Passing passing) {
  if (!callback || !placed_world::is_placed() || Inside::now()) return callback;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  for (size_t i = 0; i < relay_count; ++i) {
    if (!callbacks[i].first) callbacks[i] = {callback, passing};
    if (callbacks[i] == std::pair(callback, passing)) return reinterpret_cast<void*>(relays[i]);
  }
  return callback;
}

}  // namespace toporank
