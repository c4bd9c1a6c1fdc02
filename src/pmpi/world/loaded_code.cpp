#include "pmpi/world/loaded_code.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "model/random.hpp"
#include "model/text.hpp"
#include "pmpi/loader/objects.h"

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

LoadedObject described(const link_map* object) {
  return {*object->l_name ? object->l_name : "/proc/self/exe",
          words(string_table(object), std::string_view("\0", 1))};
}

bool is_from_kernel(std::string_view name) { return name.starts_with("linux-"); }

bool is_mpi_or_ours(std::string_view soname) {
  constexpr std::array prefixes{"libmpi.",   "libmpi_",     "libmpich", "libmpifort",
                                "libmpicxx", "libtoporank", "backend-"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const char* prefix) { return soname.starts_with(prefix); });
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

std::uint64_t loads_and_unloads() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = object->dlpi_adds + object->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

}  // namespace

LoadedCode LoadedCode::observe() {
  LoadedCode code;
  code.count_ = all_objects().size();
  dl_iterate_phdr(add_to_digest, &code.digest_);
  return code;
}

std::vector<LoadedObject> LoadedCode::of_program() const {
  Objects objects = all_objects();
  objects.resize(std::min(objects.size(), count_));
  std::set<const link_map*> not_the_programs;
  for (const link_map* object : objects) {
    if (is_mpi_or_ours(soname_of(object))) add_with_needs(object, objects, not_the_programs);
  }
  std::vector<LoadedObject> result;
  bool follows_preload = false;
  for (const link_map* object : objects) {
    const std::string_view soname = soname_of(object);
    follows_preload |= soname.starts_with("libtoporank_pmpi.");
    if (not_the_programs.contains(object) || is_from_kernel(soname)) continue;
    result.push_back(described(object));
    result.back().follows_preload = follows_preload;
  }
  return result;
}

LoadedObject mpi_library() {
  return described(object_at(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version")));
}

bool defines(const LoadedObject& object, const std::string& function) {
  const Objects objects = all_objects();
  return std::any_of(objects.begin(), objects.end(), [&](const link_map* loaded) {
    return object.path == loaded->l_name && definition_in(loaded, function.c_str());
  });
}

/// Every constructor asks, and with hundreds of libraries a search takes longer than the call.
bool has_reorder_library() {
  thread_local std::uint64_t changes_when_searched = 0;
  thread_local bool found = false;
  const std::uint64_t changes = loads_and_unloads();
  if (std::exchange(changes_when_searched, changes) == changes) return found;
  const Objects objects = all_objects();
  found = std::any_of(objects.begin(), objects.end(), [](const link_map* object) {
    return std::string_view(soname_of(object)).starts_with("libtoporank_reorder.");
  });
  return found;
}

}  // namespace toporank
