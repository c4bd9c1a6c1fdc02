/* The shared objects of this process, also those that it has opened privately, as Python does. */
#pragma once

#include <link.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The object that holds an address, or null. */
struct link_map* object_at(const void* address);

/* The object that this code is in. */
struct link_map* own_object(void);

/* The executable, whose l_next leads to all the others. */
struct link_map* first_object(void);

/* Whether it is libtoporank_pmpi.so or libtoporank_reorder.so. */
int is_preload(const struct link_map* object);

/* The definition of a name in this shared library itself, or null. */
void* definition_in(const struct link_map* object, const char* name);

/* The next definition of a name that is not in one of our preloads, or null. */
void* next_definition(const char* name);

/* Where a part of an object is that its dynamic section names by `tag`, or null. */
const void* dynamic_address(const struct link_map* object, ElfW(Sxword) tag);
ElfW(Xword) dynamic_value(const struct link_map* object, ElfW(Sxword) tag);

/* The name that programs link the object by; its file name if it has none. */
const char* soname_of(const struct link_map* object);

#ifdef __cplusplus
}
#endif
