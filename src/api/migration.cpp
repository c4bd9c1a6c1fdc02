#include <toporank/toporank.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "api/entry.hpp"
#include "runtime/migrate.hpp"

using namespace toporank;

namespace {

/// A datatype may reach below its buffer's address, so what the caller gets need not be what
/// malloc gave. This remembers which was which.
class Buffers {
 public:
  void* allocate(std::int64_t count, MPI_Datatype type) {
    if (count == 0) return nullptr;
    MPI_Count lower = 0;
    MPI_Count extent = 0;
    MPI_Count true_lower = 0;
    MPI_Count true_extent = 0;
    check(PMPI_Type_get_extent_x(type, &lower, &extent));
    check(PMPI_Type_get_true_extent_x(type, &true_lower, &true_extent));
    constexpr Cost alignment = alignof(std::max_align_t);
    const Cost last = Cost{extent} * (count - 1);
    const Cost below = (std::max<Cost>(0, -true_lower - std::min<Cost>(0, last)) + alignment - 1) /
                       alignment * alignment;
    const Cost above = std::max<Cost>(
        {1, Cost{extent} * count, std::max<Cost>(0, last) + true_lower + true_extent});
    if (below + above > PTRDIFF_MAX) throw std::bad_alloc();
    Block block(static_cast<char*>(std::calloc(static_cast<size_t>(below + above), 1)), std::free);
    if (!block) throw std::bad_alloc();
    void* buffer = block.get() + static_cast<size_t>(below);
    const std::lock_guard lock(mutex_);
    blocks_.emplace(buffer, std::move(block));
    return buffer;
  }

  void release(void* buffer) {
    const std::lock_guard lock(mutex_);
    blocks_.erase(buffer);
  }

 private:
  using Block = std::unique_ptr<char, void (*)(void*)>;
  std::mutex mutex_;
  std::map<void*, Block> blocks_;
};

/// Never destroyed: a program may free a buffer while it exits.
Buffers& buffers() {
  static auto* const instance = new Buffers;
  return *instance;
}

int migrate_to_new_buffer(MPI_Comm comm, bool back, const void* items, MPI_Count count,
                          MPI_Datatype type, void** received, MPI_Count* received_count) {
  void* buffer = nullptr;
  std::int64_t arrived = 0;
  const int status = as_status([&] {
    migrate(
        comm, report_of(comm), back, items, count, type,
        [&] { require(received && received_count, "a result's pointer is null"); },
        [&](std::int64_t arriving) {
          return buffer = buffers().allocate(arrived = arriving, type);
        });
  });
  if (status != MPI_SUCCESS) {
    toporank_free(buffer);
    return status;
  }
  *received = buffer;
  *received_count = arrived;
  return status;
}

}  // namespace

int toporank_migrate(MPI_Comm comm, const void* items, MPI_Count count, MPI_Datatype datatype,
                     void** received, MPI_Count* received_count) {
  return migrate_to_new_buffer(comm, false, items, count, datatype, received, received_count);
}

int toporank_migrate_back(MPI_Comm comm, const void* items, MPI_Count count, MPI_Datatype datatype,
                          void** received, MPI_Count* received_count) {
  return migrate_to_new_buffer(comm, true, items, count, datatype, received, received_count);
}

void toporank_free(void* received) { buffers().release(received); }

int toporank_migrate_into(MPI_Comm comm, int back, const void* items, MPI_Count count,
                          MPI_Datatype datatype, toporank_allocator allocate, void* context) {
  return as_status([&] {
    migrate(
        comm, report_of(comm), back != 0, items, count, datatype,
        [&] { require(allocate, "the allocator is null"); },
        [&](std::int64_t arriving) { return allocate(arriving, context); });
  });
}
