#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "calls/all_of_mpi.h"

/// A back end is made of layers, each with wrappers for some of MPI's calls. generate.py writes
/// them.
namespace toporank {

struct WrappedCall {
  std::string_view name;
  /// Tells the wrapper which function to call in turn, and returns the wrapper.
  void* (*bind)(void* next);
};

template <auto& wrapper, auto& next>
constexpr WrappedCall wrapped_call(std::string_view name) {
  return {name, [](void* function) {
            if (!next) next = reinterpret_cast<decltype(&wrapper)>(function);
            return reinterpret_cast<void*>(&wrapper);
          }};
}

using Layer = std::span<const WrappedCall>;

/// From the program down to MPI.
extern const Layer lifecycle_layer;
extern const Layer control_layer;
extern const Layer count_layer;
extern const Layer reorder_layer;
extern const Layer place_layer;

/// All C functions of MPI that were declared when this back end was built, wrapped or not.
extern const std::span<const char* const> known_calls;

/// Null if the layer lets the call pass.
inline const WrappedCall* find_in(Layer layer, std::string_view name) {
  const auto found = std::ranges::find(layer, name, &WrappedCall::name);
  return found == layer.end() ? nullptr : &*found;
}

}  // namespace toporank
