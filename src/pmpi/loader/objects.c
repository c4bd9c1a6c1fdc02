#include "loader/objects.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
  ElfW(Addr) address;
  struct link_map* object; /* The first, and in the end the one that holds the address. */
} Search;

static int find_holder(struct dl_phdr_info* object, size_t size, void* wanted) {
  (void)size;
  Search* search = wanted;
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD ||
        search->address - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
      continue;
    while (search->object && search->object->l_name != object->dlpi_name)
      search->object = search->object->l_next;
    return 1;
  }
  return 0;
}

/* Not by dladdr(), which goes through all of the object's symbols to find the nearest. */
struct link_map* object_at(const void* address) {
  Search search = {(ElfW(Addr))address, first_object()};
  return dl_iterate_phdr(find_holder, &search) ? search.object : NULL;
}

struct link_map* own_object(void) {
  static struct link_map* _Atomic own;
  Dl_info info;
  void* found = NULL;
  if (!own && dladdr1((void*)own_object, &info, &found, RTLD_DL_LINKMAP)) own = found;
  return own;
}

struct link_map* first_object(void) {
  struct link_map* object = own_object();
  while (object->l_prev) object = object->l_prev;
  return object;
}

ElfW(Xword) dynamic_value(const struct link_map* object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = object->l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

const void* dynamic_address(const struct link_map* object, ElfW(Sxword) tag) {
  const ElfW(Addr) address = dynamic_value(object, tag);
  /* The dynamic linker adds the base only where it can write to the section. */
  return (const void*)(address == 0 || address >= object->l_addr ? address
                                                                 : address + object->l_addr);
}

const char* soname_of(const struct link_map* object) {
  const ElfW(Xword) offset = dynamic_value(object, DT_SONAME);
  return offset ? (const char*)dynamic_address(object, DT_STRTAB) + offset
                : basename(object->l_name);
}

int is_preload(const struct link_map* object) {
  return object && strncmp(soname_of(object), "libtoporank_", strlen("libtoporank_")) == 0;
}

void* definition_in(const struct link_map* object, const char* name) {
  if (object->l_name[0] == '\0' || is_preload(object)) return NULL;
  void* handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return NULL;
  void* found = dlsym(handle, name);
  dlclose(handle);
  /* In a placed job, MPI's symbols lead into the back end. */
  const struct link_map* holder = object_at(found);
  return holder == object || (holder && strstr(holder->l_name, "/toporank/backend-")) ? found
                                                                                      : NULL;
}

void* next_definition(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  if (found && !is_preload(object_at(found))) return found;
  found = NULL;
  const struct link_map* own = own_object();
  for (const struct link_map* at = own->l_next; at && !found; at = at->l_next)
    found = definition_in(at, name);
  for (const struct link_map* at = own->l_prev; at && !found; at = at->l_prev)
    found = definition_in(at, name);
  dlerror(); /* The program must not find our failed look-ups there. */
  return found;
}
