#include "pmpi/interpose.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "runtime/announce.hpp"

namespace toporank {
namespace {

constexpr const char* version_function = "PMPI_Get_library_version";

Dl_info object_of(void* symbol) {
  Dl_info info{};
  dladdr(symbol, &info);
  return info;
}

/// The function as the library at `path` and its dependencies define it, or null.
void* symbol_seen_by(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return nullptr;
  void* symbol = dlsym(library, name);
  dlclose(library);
  return symbol;
}

/// This one call has the same signature in every MPI, and may be made before MPI_Init.
std::string describe_library(void* get_version) {
  std::vector<char> text(1 << 16);
  int length = 0;
  reinterpret_cast<int (*)(char*, int*)>(get_version)(text.data(), &length);
  std::vector<std::string> first_words;
  for (const auto word : words(words(text.data(), "\n,").at(0))) first_words.emplace_back(word);
  return fmt::format("{} ({})", join(first_words, " "), object_of(get_version).dli_fname);
}

}  // namespace

void* library_symbol(const char* pmpi_name) { return dlsym(RTLD_NEXT, pmpi_name); }

void* profiler_symbol(const char* pmpi_name) {
  void* next = dlsym(RTLD_NEXT, pmpi_name + 1);
  return next && object_of(next).dli_fbase != object_of(library_symbol(pmpi_name)).dli_fbase
             ? next
             : nullptr;
}

void require_own_mpi() {
  void* ours = symbol_seen_by(object_of(reinterpret_cast<void*>(&require_own_mpi)).dli_fname,
                              version_function);
  if (!ours) return;
  // A program may have loaded its MPI privately, as Python does, so every loaded library is asked.
  std::vector<std::string> loaded;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &loaded);
  for (const std::string& path : loaded) {
    if (!std::filesystem::path(path).filename().string().starts_with("libmpi")) continue;
    void* theirs = symbol_seen_by(path.c_str(), version_function);
    if (!theirs || theirs == ours) continue;
    say(fmt::format(
        "this drop-in was built for {}, but the program uses {}. Build toporank against "
        "the program's MPI",
        describe_library(ours), describe_library(theirs)));
    _exit(1);
  }
}

}  // namespace toporank
