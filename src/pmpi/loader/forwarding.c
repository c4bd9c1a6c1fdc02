/* Gets the preload and its options to every rank. The launcher has the preload too, so this works
 * however it is started: by `toporank run`, from a job script, or under a bare LD_PRELOAD. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/job_protocol.h"
#include "loader/environment.h"
#include "loader/launchers.h"
#include "loader/objects.h"

/* Other hosts and other directories may not find this preload by the name that it was given. */
static void make_preload_absolute(void) {
  const char* list = variable("LD_PRELOAD");
  const char* name = basename(own_object()->l_name);
  const char* start = strstr(list, name);
  if (!start) return;
  const char* rest = start + strcspn(start, ": ");
  while (start > list && !strchr(": ", start[-1])) --start;
  char path[PATH_MAX];
  if (*start != '/' && realpath(own_object()->l_name, path))
    put_variable(formatted("LD_PRELOAD=%.*s%s%s", (int)(start - list), list, path, rest));
}

/* ASan asks for this, unless the program has its own. It holds even if ASAN_OPTIONS is replaced. */
__attribute__((visibility("default"))) const char* __asan_default_options(void) {
  return TOPORANK_ASAN_OPTION;
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void forward_to_ranks(int argc, char** argv) {
  const char* preload = variable("LD_PRELOAD");
  char path[PATH_MAX] = "";
  if (!preload || !strstr(preload, "libtoporank_") ||
      readlink("/proc/self/exe", path, sizeof path - 1) < 0)
    return;
  const char* program = basename(path);
  const int is_open_mpi_4 = is(program, "orterun");
  const int is_open_mpi_5 = is(program, "prte") || is(program, "prterun");
  const int is_hydra = starts_with(program, "mpiexec.hydra");
  unpack_options();
  /* Even for mode=off: ranks on other hosts may have the preload, and would wait for these. */
  if (is_open_mpi_4 || is_open_mpi_5) pack_options();
  if (is_switched_off()) return;

  make_preload_absolute();
  extend_variable("ASAN_OPTIONS", ':', TOPORANK_ASAN_OPTION);
  if (is_open_mpi_4 || is_open_mpi_5 || is_hydra || is(program, "srun")) {
    mark_receipt(TOPORANK_IN_LAUNCHER);
  } else if (launchers_rank() && is(launchers_rank(), "0")) {
    mark_receipt(TOPORANK_IN_RANK);
  }
  if (is_open_mpi_4) tell_open_mpi_4(argc, argv);
  if (is_open_mpi_5) tell_open_mpi_5(argc, argv);
  if (is_hydra) tell_hydra(argc, argv, path);
  if (is(program, "srun")) tell_srun(argc, argv);
}
