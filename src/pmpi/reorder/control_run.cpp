#include "reorder/control_run.hpp"

#include <sys/mman.h>

#include "calls/inside.hpp"

namespace toporank::control_run {

const void* zeros_in_place_of(const void* buffer, MPI_Comm comm) {
  // A datatype may reach far to either side of its buffer. Pages that are only read take no memory.
  constexpr size_t reach = size_t{1} << 35;
  static void* const zeros =
      mmap(nullptr, 2 * reach, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Inside::now() || zeros == MAP_FAILED || buffer == MPI_BOTTOM || buffer == MPI_IN_PLACE)
    return buffer;
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(comm, &topology);
  return topology == MPI_UNDEFINED ? buffer : static_cast<const char*>(zeros) + reach;
}

}  // namespace toporank::control_run
