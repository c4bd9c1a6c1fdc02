#include "place/callbacks.hpp"

#include <array>
#include <atomic>
#include <cstdint>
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

template <Passing passing>
std::array<std::atomic<void*>, relay_count> callbacks;

template <Passing passing>
[[gnu::noinline]] int pass_on(void* callback, Word first, Word b, Word c, Word d, Word e, Word f,
                              Word g) {
  MPI_Comm world = MPI_COMM_WORLD;
  int fortran_world = 0;
  // The casts are C's, since a handle is an int in one MPI and a pointer in another.
  if constexpr (passing == Passing::comm_by_value) {
    if ((MPI_Comm)first == placed_world::substitute) first = (Word)world;
  } else if constexpr (passing == Passing::comm_by_pointer) {
    if (*(MPI_Comm*)first == placed_world::substitute) first = (Word)&world;
  } else {
    fortran_world = fortran::handle_of(world);
    if (*(int*)first == fortran::handle_of(placed_world::substitute)) first = (Word)&fortran_world;
  }
  // Error handlers are variadic, and other functions do not mind being called so.
  return reinterpret_cast<int (*)(Word, ...)>(callback)(first, b, c, d, e, f, g);
}

template <Passing passing, size_t index>
int relay(Word first, Word b, Word c, Word d, Word e, Word f, Word g) {
  return pass_on<passing>(callbacks<passing>[index], first, b, c, d, e, f, g);
}

template <Passing passing, size_t... index>
void* claim_relay(void* callback, std::index_sequence<index...> /*all*/) {
  constexpr std::array<Callback*, relay_count> relays{relay<passing, index>...};
  for (size_t i = 0; i < relay_count; ++i) {
    void* holder = nullptr;
    if (callbacks<passing>[i].compare_exchange_strong(holder, callback) || holder == callback)
      return reinterpret_cast<void*>(relays[i]);
  }
  return callback;
}

}  // namespace

void* relay_for(void* callback, Passing passing) {
  if (!callback || !placed_world::is_placed() || Inside::now()) return callback;
  constexpr auto all = std::make_index_sequence<relay_count>();
  switch (passing) {
    case Passing::comm_by_value: return claim_relay<Passing::comm_by_value>(callback, all);
    case Passing::comm_by_pointer: return claim_relay<Passing::comm_by_pointer>(callback, all);
    case Passing::fortran: break;
  }
  return claim_relay<Passing::fortran>(callback, all);
}

}  // namespace toporank
