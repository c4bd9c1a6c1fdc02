/* The words that the dynamic linker has filled with the addresses of other objects' functions. */
#pragma once

#include <link.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void ReferenceVisitor(void** reference, const char* name, int is_weak, void* context);

/* Visits those to names that begin with `prefix`, or with a P and then that. */
void for_each_reference(const struct link_map* object, const char* prefix, ReferenceVisitor* visit,
                        void* context);

/* Writes to a loaded object, also where that is read-only. Returns 0, or -1 if it may not. */
int overwrite_word(void* word, ElfW(Addr) value);

#ifdef __cplusplus
}
#endif
