#include "place/reduce_fault.hpp"

#include <dlfcn.h>

#include <atomic>
#include <climits>

#include "calls/inside.hpp"
#include "runtime/channel.hpp"
#include "runtime/world.hpp"

namespace toporank::reduce_fault {
namespace {

std::atomic<bool> has_merged{false};

}  // namespace

void probe(const Channel& world, int role) {
  // MPICH changes its algorithm above 2 kB, and its offspring may do so elsewhere.
  constexpr std::array counts{1, 512, 1024, 16384};
  static std::array<int, counts.back()> ones;
  static std::array<int, counts.back()> sums;
  OwnedComm trio;
  LocalWork work;
  work.run(Phase::split, [&] {
    check(PMPI_Comm_split(world.comm(), role < 0 ? MPI_UNDEFINED : 0, role, trio.out()));
  });
  std::int64_t failures = 0;
  for (size_t i = 0; trio.get() != MPI_COMM_NULL && i < counts.size(); ++i) {
    ones.fill(1);
    sums.fill(0);
    PMPI_Reduce(ones.data(), sums.data(), counts[i], MPI_INT, MPI_SUM, 0, trio.get());
    if (role == 0 && sums.front() != 3 && failures == 0)
      failures = std::ssize(counts) - static_cast<int>(i);
  }
  world.settle(work, {&failures, 1});
  const size_t passes = counts.size() - failures;
  if (failures > 0) safe_bytes = passes == 0 ? 0 : counts[passes - 1] * std::int64_t{sizeof(int)};
}

bool is_long_and_ours(MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
  MPI_Count size = 0;
  int is_inter = 0;
  // MPI itself is to report bad arguments.
  if (count <= 0 || type == MPI_DATATYPE_NULL || comm == MPI_COMM_NULL) return false;
  PMPI_Type_size_x(type, &size);
  return count * size > safe_bytes && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS &&
         is_inter == 0 && !(has_merged && reaches_another_job(comm));
}

int reduce(const void* in, void* out, MPI_Count count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm) {
  using Large =
      int(const void*, void*, MPI_Count, MPI_Datatype, MPI_Op, int, MPI_Comm, MPI_Request*);
  const Inside inside;
  MPI_Request request = MPI_REQUEST_NULL;
  // A back end also serves releases that have no large counts.
  const int status =
      count <= INT_MAX
          ? PMPI_Ireduce(in, out, static_cast<int>(count), type, op, root, comm, &request)
          : reinterpret_cast<Large*>(dlsym(RTLD_DEFAULT, "PMPI_Ireduce_c"))(
                in, out, count, type, op, root, comm, &request);
  return status == MPI_SUCCESS ? PMPI_Wait(&request, MPI_STATUS_IGNORE) : status;
}

int merge(int (*next)(MPI_Comm, int, MPI_Comm*), MPI_Comm comm, int high, MPI_Comm* merged) {
  has_merged = true;
  return next(comm, high, merged);
}

}  // namespace toporank::reduce_fault
