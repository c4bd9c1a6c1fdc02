// Stacks the wrappers of a call. One that no layer in use needs goes straight to MPI.
#include "loader/backend.h"

#include "calls/table.hpp"
#include "io/job_protocol.h"
#include "pmpi/lifecycle.hpp"

[[gnu::visibility("default")]] void* toporank_wrap(const char* name, void* next) {
  using namespace toporank;
  const auto put_on_top = [&](Layer layer) {
    if (const WrappedCall* call = find_in(layer, name)) next = call->bind(next);
  };
  if (is_asked_to_place()) put_on_top(place_layer);
  put_on_top(reorder_layer);
  put_on_top(count_layer);
  if (std::getenv(TOPORANK_CONTROL_VARIABLE)) put_on_top(control_layer);
  put_on_top(lifecycle_layer);
  return next;
}
