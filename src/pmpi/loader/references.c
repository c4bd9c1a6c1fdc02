#include "loader/references.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/objects.h"

typedef struct {
  ElfW(Addr) word;
  int protection;
} Place;

static int find_protection(struct dl_phdr_info* object, size_t size, void* wanted) {
  (void)size;
  Place* place = wanted;
  const ElfW(Addr) page_mask = -(ElfW(Addr))getpagesize();
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    const ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
    const ElfW(Addr) end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD && start <= place->word && place->word < end) {
      place->protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    /* The dynamic linker protects the whole pages of this one, which is listed later. */
    if (segment->p_type == PT_GNU_RELRO && (start & page_mask) <= place->word &&
        place->word < (end & page_mask))
      place->protection = PROT_READ;
  }
  return place->protection;
}

int overwrite_word(void* word, ElfW(Addr) value) {
  Place place = {(ElfW(Addr))word, 0};
  dl_iterate_phdr(find_protection, &place);
  void* page = (void*)(place.word & -(ElfW(Addr))getpagesize());
  if (!place.protection || mprotect(page, 1, place.protection | PROT_WRITE) != 0) return -1;
  *(ElfW(Addr)*)word = value;
  return mprotect(page, 1, place.protection);
}

void for_each_reference(const struct link_map* object, const char* prefix, ReferenceVisitor* visit,
                        void* context) {
  const ElfW(Sym)* symbols = dynamic_address(object, DT_SYMTAB);
  const char* names = dynamic_address(object, DT_STRTAB);
  for (int of_calls = 0; of_calls < 2; ++of_calls) {
    const ElfW(Rela)* relocations = dynamic_address(object, of_calls ? DT_JMPREL : DT_RELA);
    const size_t bytes = dynamic_value(object, of_calls ? DT_PLTRELSZ : DT_RELASZ);
    /* The relative ones come first, name no symbol, and can be millions. */
    const size_t first = of_calls ? 0 : dynamic_value(object, DT_RELACOUNT);
    for (size_t i = first; i < bytes / sizeof *relocations; ++i) {
      const ElfW(Sym)* symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
      const char* name = names + symbol->st_name;
      if (symbol->st_shndx != SHN_UNDEF ||
          strncmp(name + (name[0] == 'P'), prefix, strlen(prefix)) != 0)
        continue;
      visit((void**)(object->l_addr + relocations[i].r_offset), name,
            ELF64_ST_BIND(symbol->st_info) == STB_WEAK, context);
    }
  }
}
