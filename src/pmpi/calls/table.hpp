#pragma once

#include <span>
#include <string_view>

/// The calls of this back end, as generate.py lists them.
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

std::span<const WrappedCall> wrapped_calls();

/// All C functions of MPI that were declared when this back end was built, wrapped or not.
std::span<const char* const> known_calls();

/// Null if the call is not wrapped.
const WrappedCall* find_wrapped_call(std::string_view name);

}  // namespace toporank
