#include "api/entry.hpp"

#include <toporank/toporank.h>

#include <cstdio>

#include "runtime/reorder.hpp"

namespace toporank {
namespace {
thread_local std::array<char, 1024> last_error{};
}

int as_status(const std::function<void()>& body) noexcept {
  try {
    body();
    return MPI_SUCCESS;
  } catch (...) {
    const MpiFailure failure = current_failure();
    std::snprintf(last_error.data(), last_error.size(), "%s", failure.what());
    return failure.error_class();
  }
}

void require_intracommunicator(MPI_Comm comm) {
  if (!can_have_topology(comm)) throw MpiFailure(MPI_ERR_COMM, "an intracommunicator is needed");
}

}  // namespace toporank

const char* toporank_last_error() { return toporank::last_error.data(); }
