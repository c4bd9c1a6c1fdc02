#include "place/loaded_code.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "calls/table.hpp"
#include "loader/objects.h"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

using Objects = std::vector<const link_map*>;

Objects all_objects() {
  Objects objects;
  for (const link_map* object = first_object(); object; object = object->l_next)
    objects.push_back(object);
  return objects;
}

std::string_view string_table(const link_map* object) {
  return {static_cast<const char*>(dynamic_address(object, DT_STRTAB)),
          dynamic_value(object, DT_STRSZ)};
}

/// Of the symbols that it defines or uses, among others.
std::vector<std::string_view> names_in(const link_map* object) {
  return words(string_table(object), std::string_view("\0", 1));
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view each) { return name.starts_with(each); });
}

bool is_from_kernel(std::string_view name) { return name.starts_with("linux-"); }

bool is_mpi_or_ours(std::string_view soname) {
  return starts_with_any(soname, {"libmpi.", "libmpi_", "libmpich", "libmpifort", "libmpicxx",
                                  "libtoporank", "backend-"});
}

void add_with_needs(const link_map* object, const Objects& all, std::set<const link_map*>& found) {
  if (!found.insert(object).second) return;
  for (const ElfW(Dyn)* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const std::string_view needed = string_table(object).data() + entry->d_un.d_val;
    for (const link_map* other : all) {
      if (needed == soname_of(other)) add_with_needs(other, all, found);
    }
  }
}

/// The notes hold the build id, where the linker has made one.
int add_to_digest(dl_phdr_info* object, size_t /*size*/, void* sum) {
  std::uint64_t& result = *static_cast<std::uint64_t*>(sum);
  if (is_from_kernel(object->dlpi_name)) return 0;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const auto* start = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    result = segment.p_type == PT_NOTE ? digest({start, segment.p_filesz}, result)
                                       : mix(result, segment.p_filesz);
  }
  return 0;
}

bool has_own_ranks(std::string_view symbol) {
  return starts_with_any(
      symbol, {"shmem_my_pe",    "shmem_init",     "start_pes",     "nvshmem",        "rocshmem_",
               "gasnet",         "gex_",           "upcxx_",        "upcr_",          "gaspi_",
               "_gfortran_caf_", "for_rtl_ICAF_",  "PMI_Init",      "PMI2_Init",      "PMIx_Init",
               "GA_Initialize",  "NGA_Initialize", "ga_initialize", "nga_initialize", "ARMCI_Init",
               "comex_init"});
}

/// These reach MPI without the C names, or with callbacks of another type.
bool has_unrelayed_callbacks(std::string_view symbol) {
  return starts_with_any(symbol, {"_ZN3MPI4Comm13Create_keyval", "_ZN3MPI4Comm16do_create_keyval",
                                  "_ZN3MPI4Comm17Create_errhandler", "MPIX_Comm_create_keyval_x",
                                  "MPIX_Comm_create_errhandler_x"});
}

/// The name of a call in lower case, without the marks of profiling and of Fortran.
std::string plain_name(std::string_view symbol) {
  if (!starts_with_any(symbol, {"MPI", "PMPI", "mpi", "pmpi"})) return "";
  std::string name = lower(symbol.substr(symbol.find_first_of("Mm")));
  name.resize(std::min(name.find("_f08"), name.find_last_not_of('_') + 1));
  return name;
}

/// What the MPI library has, is newer than this back end, and may take a communicator.
std::set<std::string> unknown_calls() {
  std::set<std::string> unknown;
  for (const std::string_view symbol : names_in(mpi_library())) {
    const std::string name = plain_name(symbol);
    const bool takes_no_comm =
        starts_with_any(name, {"mpi_t_", "mpi_abi_", "mpi_type_", "mpi_info_", "mpi_status_",
                               "mpi_request_", "mpi_session_", "mpi_buffer_", "mpi_file_",
                               "mpi_remove_error_", "mpi_pready", "mpi_parrived", "mpi_get_hw_",
                               "mpi_comm_create_from_group", "mpi_intercomm_create_from_groups"}) ||
        name.ends_with("_toint") || name.ends_with("_fromint") || name.ends_with("_c2f") ||
        name.ends_with("_f2c");
    if (starts_with_any(symbol, {"PMPI_", "PMPIX_"}) && !takes_no_comm) unknown.insert(name);
  }
  for (const char* known : known_calls) unknown.erase(lower(known));
  return unknown;
}

/// A profiler that finds MPI's function by dlsym() gets it from underneath our wrapper.
bool is_bypass(const link_map* object, std::string_view symbol) {
  if (!symbol.starts_with("MPI") || !find_in(place_layer, symbol)) return false;
  const std::string profiling_name = "P" + std::string(symbol);
  return definition_in(object, symbol.data()) &&
         std::ranges::count(names_in(object), profiling_name) == 0;
}

}  // namespace

LoadedCode LoadedCode::observe() {
  LoadedCode code;
  code.count_ = all_objects().size();
  dl_iterate_phdr(add_to_digest, &code.digest_);
  return code;
}

std::string LoadedCode::obstacle() const {
  Objects objects = all_objects();
  objects.resize(std::min(objects.size(), count_));
  std::set<const link_map*> not_the_programs;
  for (const link_map* object : objects) {
    if (is_mpi_or_ours(soname_of(object))) add_with_needs(object, objects, not_the_programs);
  }
  const std::set<std::string> unknown = unknown_calls();
  bool follows_preload = false;
  for (const link_map* object : objects) {
    const std::string_view soname = soname_of(object);
    follows_preload |= soname.starts_with("libtoporank_pmpi.");
    if (not_the_programs.contains(object) || is_from_kernel(soname)) continue;
    for (const std::string_view symbol : names_in(object)) {
      const char* trouble =
          has_own_ranks(symbol)             ? "which belongs to a runtime with ranks of its own"
          : has_unrelayed_callbacks(symbol) ? "whose callbacks would notice the new order"
          : unknown.contains(plain_name(symbol))
              ? "which is newer than the MPI toporank was built with"
          : follows_preload && is_bypass(object, symbol)
              ? "and does not pass it on through its PMPI_ name"
              : nullptr;
      if (trouble)
        return fmt::format("{} has {}, {}", soname.empty() ? "the program" : soname, symbol,
                           trouble);
    }
  }
  return "";
}

const link_map* mpi_library() { return object_at(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version")); }

}  // namespace toporank
