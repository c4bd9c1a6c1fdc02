#include "place/library_symbols.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>

#include "calls/table.hpp"
#include "loader/backend.h"
#include "loader/objects.h"
#include "loader/references.h"
#include "model/error.hpp"
#include "place/loaded_code.hpp"

namespace toporank {
namespace {

using Wrappers = std::map<void*, void*>;  ///< By MPI's own function.

/// Only the hash table tells how many symbols an object has.
size_t symbol_count(const link_map* object) {
  if (const auto* table = static_cast<const Elf32_Word*>(dynamic_address(object, DT_HASH)))
    return table[1];
  const auto* table = static_cast<const Elf32_Word*>(dynamic_address(object, DT_GNU_HASH));
  if (!table) return 0;
  const Elf32_Word first_hashed = table[1];
  const std::span buckets(table + 4 + table[2] * sizeof(ElfW(Addr)) / sizeof *table, table[0]);
  size_t last = *std::max_element(buckets.begin(), buckets.end());
  if (last < first_hashed) return first_hashed;
  while ((buckets.data()[buckets.size() + last - first_hashed] & 1) == 0) ++last;
  return last + 1;
}

std::span<const ElfW(Sym)> symbols_of(const link_map* object) {
  return {static_cast<const ElfW(Sym)*>(dynamic_address(object, DT_SYMTAB)), symbol_count(object)};
}

std::string_view name_of(const ElfW(Sym) & symbol, const link_map* object) {
  return static_cast<const char*>(dynamic_address(object, DT_STRTAB)) + symbol.st_name;
}

/// A function that another tool defines too is left out, since that tool may yet look it up.
Wrappers wrappers_over(const link_map* library) {
  std::set<std::string_view> defined_elsewhere;
  for (const link_map* object = first_object(); object; object = object->l_next) {
    if (object == library || is_preload(object) || object == first_object()) continue;
    for (const ElfW(Sym) & symbol : symbols_of(object)) {
      if (symbol.st_shndx != SHN_UNDEF && name_of(symbol, object).starts_with("PMPI"))
        defined_elsewhere.insert(name_of(symbol, object));
    }
  }
  std::map<std::string_view, void*> functions;
  for (const ElfW(Sym) & symbol : symbols_of(library)) {
    const std::string_view name = name_of(symbol, library);
    if (symbol.st_shndx != SHN_UNDEF && name.substr(0, 4).find("MPI") != std::string_view::npos)
      functions[name] = reinterpret_cast<void*>(library->l_addr + symbol.st_value);
  }
  Wrappers wrappers;
  for (const WrappedCall& call : place_layer) {
    const std::string profiling_name = "P" + std::string(call.name);
    const auto own = functions.find(profiling_name);
    if (own == functions.end() || defined_elsewhere.contains(profiling_name)) continue;
    wrappers[own->second] = toporank_wrap(call.name.data(), own->second);
    if (functions.contains(call.name)) wrappers[functions[call.name]] = wrappers[own->second];
  }
  return wrappers;
}

void overwrite(const void* word, ElfW(Addr) value) {
  if (overwrite_word(const_cast<void*>(word), value) != 0)
    fail(Fault::internal, "this system does not let us redirect the symbols of MPI's library");
}

/// From now on, whoever looks one of these functions up in MPI's library gets its wrapper.
void redirect_symbols(const link_map* library, const Wrappers& wrappers) {
  for (const ElfW(Sym) & symbol : symbols_of(library)) {
    const auto found = wrappers.find(reinterpret_cast<void*>(library->l_addr + symbol.st_value));
    if (found != wrappers.end())
      overwrite(&symbol.st_value, reinterpret_cast<ElfW(Addr)>(found->second) - library->l_addr);
  }
}

void (*when_started)(int status) = nullptr;

template <class... Arguments>
struct InitHook {
  static inline int (*own)(Arguments...) = nullptr;

  static int call(Arguments... arguments) {
    const int status = own(arguments...);
    when_started(status);
    return status;
  }

  static Wrappers::value_type over(const char* name) {
    void* function = definition_in(mpi_library(), name);
    own = reinterpret_cast<decltype(own)>(function);
    return {function, reinterpret_cast<void*>(call)};
  }
};

}  // namespace

void hook_mpis_own_init(void (*started)(int status)) try {
  when_started = started;
  redirect_symbols(mpi_library(), {InitHook<int*, char***>::over("PMPI_Init"),
                                   InitHook<int*, char***, int, int*>::over("PMPI_Init_thread")});
} catch (const std::exception&) {
  // The job cannot be placed at all then, which is told later.
}

void lead_library_symbols_to_wrappers() {
  const link_map* library = mpi_library();
  Wrappers wrappers = wrappers_over(library);
  redirect_symbols(library, wrappers);
  for (const link_map* object = first_object(); object; object = object->l_next) {
    if (object == library) continue;
    for_each_reference(
        object, "MPI",
        [](void** reference, const char* /*name*/, int /*is_weak*/, void* context) {
          const Wrappers& known = *static_cast<Wrappers*>(context);
          if (const auto found = known.find(*reference); found != known.end())
            overwrite_word(reference, reinterpret_cast<ElfW(Addr)>(found->second));
        },
        &wrappers);
  }
}

}  // namespace toporank
