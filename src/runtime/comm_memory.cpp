#include "runtime/comm_memory.hpp"

namespace toporank {
namespace {

int drop(MPI_Comm /*comm*/, int /*key*/, void* memory, void* /*extra*/) {
  delete static_cast<CommMemory*>(memory);
  return MPI_SUCCESS;
}

int key() {
  static const int created = [] {
    int value = MPI_KEYVAL_INVALID;
    check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop, &value, nullptr));
    return value;
  }();
  return created;
}

}  // namespace

CommMemory* CommMemory::of(MPI_Comm comm) {
  CommMemory* memory = nullptr;
  int found = 0;
  check(PMPI_Comm_get_attr(comm, key(), &memory, &found));
  return found ? memory : nullptr;
}

CommMemory& CommMemory::attach(MPI_Comm comm, std::unique_ptr<CommMemory> memory) {
  check(PMPI_Comm_set_attr(comm, key(), memory.get()));
  return *memory.release();
}

}  // namespace toporank
