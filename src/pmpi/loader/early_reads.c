/* In a job that is to be placed, notes the program's own calls of getenv() for its rank. Those of
 * libraries do not count: many, such as a site's accounting, only label their output with it. */
#include "loader/early_reads.h"

#include "io/job_protocol.h"
#include "loader/environment.h"
#include "loader/objects.h"
#include "loader/references.h"

__attribute__((visibility("default"))) EarlyReads toporank_early_reads;

static const char* among(const char* name, const char* const* names) {
  while (*names && !is(name, *names)) ++names;
  return *names;
}

static const char* noting_getenv(const char* name) {
  static const char* const in_world[] = {TOPORANK_RANK_VARIABLES, NULL};
  static const char* const on_node[] = {TOPORANK_LOCAL_RANK_VARIABLES, NULL};
  const char* value = variable(name);
  EarlyReads* reads = &toporank_early_reads;
  if (value && among(name, on_node)) reads->has_read_local_rank = 1;
  if (value && among(name, in_world) && !reads->rank_variable) {
    reads->rank_variable = among(name, in_world);
    reads->caller = __builtin_return_address(0);
  }
  return value;
}

static void redirect_getenv(void** reference, const char* name, int is_weak, void* context) {
  (void)is_weak, (void)context;
  if (is(name, "getenv")) overwrite_word(reference, (ElfW(Addr))noting_getenv);
}

__attribute__((constructor)) static void note_early_reads(void) {
  const int has_traffic = option("TOPORANK_GRAPH") || option("TOPORANK_GRID");
  if (mode_is("off") || !(mode_is("place") || mode_is("advise") || has_traffic)) return;
  for (const struct link_map* object = first_object(); object; object = object->l_next) {
    /* A Fortran program asks through its runtime. */
    if (object == first_object() || starts_with(soname_of(object), "libgfortran."))
      for_each_reference(object, "getenv", redirect_getenv, NULL);
  }
}
