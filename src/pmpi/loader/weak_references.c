#include "loader/weak_references.h"

#include <stddef.h>

#include "loader/objects.h"
#include "loader/references.h"

static void clear_if_missing(void** reference, const char* name, int is_weak, void* context) {
  (void)context;
  if (is_weak && object_at(*reference) == own_object() && !next_definition(name))
    overwrite_word(reference, 0);
}

/* Also at the start, for a program that so finds out whether it has an MPI at all. */
__attribute__((constructor)) void clear_weak_references_to_missing_calls(void) {
  for (const struct link_map* object = first_object(); object; object = object->l_next)
    for_each_reference(object, "MPI", clear_if_missing, NULL);
}
