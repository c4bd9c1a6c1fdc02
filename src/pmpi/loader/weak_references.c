#include "pmpi/loader/weak_references.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pmpi/loader/objects.h"

typedef struct {
  ElfW(Addr) address;
  int is_read_only;
} Page;

/* The dynamic linker protects the whole pages of PT_GNU_RELRO once it has filled them. */
static int look_for_page(struct dl_phdr_info* object, size_t size, void* wanted) {
  (void)size;
  Page* page = wanted;
  const ElfW(Addr) mask = -(ElfW(Addr))getpagesize();
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    const ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
    page->is_read_only |= segment->p_type == PT_GNU_RELRO && (start & mask) <= page->address &&
                          page->address < ((start + segment->p_memsz) & mask);
  }
  return page->is_read_only;
}

static void clear(void** reference) {
  Page page = {(ElfW(Addr))reference & -(ElfW(Addr))getpagesize(), 0};
  dl_iterate_phdr(look_for_page, &page);
  if (page.is_read_only && mprotect((void*)page.address, 1, PROT_READ | PROT_WRITE) != 0) return;
  *reference = NULL;
  if (page.is_read_only) mprotect((void*)page.address, 1, PROT_READ);
}

static void clear_in(const struct link_map* object) {
  const ElfW(Rela)* relocations = dynamic_address(object, DT_RELA);
  const ElfW(Sym)* symbols = dynamic_address(object, DT_SYMTAB);
  const char* names = dynamic_address(object, DT_STRTAB);
  const size_t count = dynamic_value(object, DT_RELASZ) / sizeof *relocations;
  /* The relative ones come first, name no symbol, and can be millions. */
  for (size_t i = dynamic_value(object, DT_RELACOUNT); i < count; ++i) {
    const ElfW(Sym)* symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF) continue;
    const char* name = names + symbol->st_name;
    void** reference = (void**)(object->l_addr + relocations[i].r_offset);
    if (strstr(name, "MPI") && object_at(*reference) == own_object() && !next_definition(name))
      clear(reference);
  }
}

void clear_weak_references_to_missing_calls(void) {
  for (const struct link_map* object = first_object(); object; object = object->l_next)
    clear_in(object);
}
