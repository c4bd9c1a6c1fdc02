#include "pmpi/calls/table.hpp"

#include <algorithm>

#include "pmpi/loader/backend.h"

namespace toporank {

const WrappedCall* find_wrapped_call(std::string_view name) {
  const auto calls = wrapped_calls();
  const auto found = std::find_if(calls.begin(), calls.end(),
                                  [&](const WrappedCall& call) { return call.name == name; });
  return found == calls.end() ? nullptr : &*found;
}

}  // namespace toporank

[[gnu::visibility("default")]] void* toporank_wrap(const char* name, void* next) {
  const toporank::WrappedCall* call = toporank::find_wrapped_call(name);
  return call ? call->bind(next) : next;
}
