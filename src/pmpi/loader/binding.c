/* Finds out which MPI the process uses, loads the back end for its ABI, and joins the two. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/job_protocol.h"
#include "loader/backend.h"
#include "loader/entry_point.h"
#include "loader/environment.h"
#include "loader/objects.h"
#include "loader/weak_references.h"

static char own_folder[PATH_MAX];
static __typeof__(toporank_wrap)* wrap;

/* Now, since the path may be relative and the program may change its directory. */
__attribute__((constructor)) static void find_own_folder(void) {
  if (own_folder[0] == '\0' && realpath(own_object()->l_name, own_folder))
    *strrchr(own_folder, '/') = '\0';
}

/* Without MPI, only the launcher can tell. */
static int is_first_rank(void) { return !launchers_rank() || is(launchers_rank(), "0"); }

static void leave_alone(const char* library, const char* cause) {
  if (!is_first_rank()) return;
  const char* verbose = getenv("TOPORANK_VERBOSE");
  if (!verbose || strcmp(verbose, "0") != 0)
    dprintf(STDERR_FILENO, "toporank: left alone: no back end fits %s: %s\n", library, cause);
  mark_receipt(TOPORANK_HAS_SPOKEN);
}

static int is_abi_layer(const struct link_map* library) {
  return starts_with(soname_of(library), "libmpi_abi.");
}

/* Libraries of one family share an ABI as long as their SONAME ends in one number. MPICH's family
 * has Intel MPI, MVAPICH and Cray's libmpi_cray.so.12 and libmpi_gnu_91.so.12. */
static const char* family_of(const struct link_map* library) {
  if (is_abi_layer(library)) return "abi";
  return definition_in(library, "ompi_mpi_comm_world") ? "openmpi" : "mpich";
}

/* As when one MPI's compiler is given the flags of another, which starts each rank on its own. */
static void warn_of_a_second_mpi(const struct link_map* library) {
  for (const struct link_map* other = library->l_next; other; other = other->l_next) {
    if (starts_with(soname_of(other), "libmpi") && !is_abi_layer(other) && !is_abi_layer(library) &&
        definition_in(other, "PMPI_Get_library_version") && is_first_rank()) {
      dprintf(STDERR_FILENO, "toporank: the program is linked with two MPIs, %s and %s\n",
              library->l_name, other->l_name);
    }
  }
}

static void load_backend(void) {
  clear_weak_references_to_missing_calls();
  if (is_switched_off()) return;
  const struct link_map* library = object_at(next_definition("PMPI_Get_library_version"));
  if (!library) {
    leave_alone("this MPI", "it is older than MPI 3, or only a stand-in for MPI");
    return;
  }
  warn_of_a_second_mpi(library);
  const char* extension = strstr(soname_of(library), ".so.");
  const char* version = extension ? extension + strlen(".so.") : "0";
  char path[PATH_MAX + 64];
  find_own_folder();
  snprintf(path, sizeof path, "%s/toporank/backend-%s-%.*s.so", own_folder, family_of(library),
           (int)strcspn(version, "."), version);
  if (access(path, F_OK) != 0) {
    char cause[sizeof path + 64];
    snprintf(cause, sizeof cause, "there is no %s; build toporank with that MPI", path);
    leave_alone(library->l_name, cause);
    return;
  }
  /* The back end links no MPI, and takes this one, which Python may have opened privately. */
  dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  void* backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  wrap = backend ? dlsym(backend, "toporank_wrap") : NULL;
  if (!wrap) leave_alone(library->l_name, dlerror());
}

/* Without us the program would not have linked, unless it looked for the call at run time. */
static Word missing_call(void) { return 1; }

void* target_of(const char* symbol, const char* call, const char* profiling_name) {
  static int has_looked;
  static pthread_mutex_t binding = PTHREAD_MUTEX_INITIALIZER;
  void* next = next_definition(symbol);
  if (!next) {
    dprintf(STDERR_FILENO, "toporank: the program calls %s, which its MPI lacks\n", symbol);
    return (void*)missing_call;
  }
  void* profiled = profiling_name ? next_definition(profiling_name) : NULL;
  /* The work is done underneath any profiler, which so sees the program's own arguments. */
  const int is_profilers = profiled && object_at(profiled) != object_at(next);
  /* Only now, since those take the dynamic linker's lock, whose holder may be waiting for ours. */
  pthread_mutex_lock(&binding);
  if (!has_looked) load_backend();
  has_looked = 1;
  void* target = !wrap || is_profilers ? next : wrap(call, profiled ? profiled : next);
  pthread_mutex_unlock(&binding);
  return target;
}
