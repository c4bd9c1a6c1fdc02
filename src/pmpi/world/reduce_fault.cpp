#include "pmpi/world/reduce_fault.hpp"

#include <array>
#include <cstdio>
#include <cstring>

#include "runtime/channel.hpp"

namespace toporank {

bool mpi_has_reduce_fault() {
  std::vector<char> text(MPI_MAX_LIBRARY_VERSION_STRING + 1);
  int length = 0;
  std::array<int, 3> version{};
  check(PMPI_Get_library_version(text.data(), &length));
  const int numbers =
      std::sscanf(text.data(), "MPICH Version: %d.%d.%d", version.data(), &version[1], &version[2]);
  return numbers >= 2 && version < std::array{4, 1, 2} && std::strstr(text.data(), "ch4");
}

void avoid_reduce_fault(bool avoid) {
  static int before = 1;
  if (!mpi_has_reduce_fault()) return;
  int level = MPI_THREAD_SINGLE;
  int index = 0;
  int count = 0;
  const int off = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  check(PMPI_Query_thread(&level));
  check(PMPI_T_init_thread(level, &level));
  check(PMPI_T_cvar_get_index("MPIR_CVAR_REDUCE_DEVICE_COLLECTIVE", &index));
  check(PMPI_T_cvar_handle_alloc(index, nullptr, &handle, &count));
  if (avoid) check(PMPI_T_cvar_read(handle, &before));
  check(PMPI_T_cvar_write(handle, avoid ? &off : &before));
  PMPI_T_cvar_handle_free(&handle);
  PMPI_T_finalize();
}

}  // namespace toporank
