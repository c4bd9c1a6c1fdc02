#include "io/private_library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {

PrivateLibrary::PrivateLibrary(std::initializer_list<const char*> paths) {
  Lmid_t space = LM_ID_NEWLM;
  for (const char* path : paths) {
    const char* file = path;
    if (access(file, F_OK) != 0) file += std::string_view(file).rfind('/') + 1;
    void* handle = dlmopen(space, file, RTLD_NOW | RTLD_LOCAL);
    if (handle) handles_.emplace_back(handle);
    if (!handle || dlinfo(handle, RTLD_DI_LMID, &space) != 0) {
      fail(Fault::internal, "cannot load {}: {}", printable(path), printable(dlerror()));
    }
  }
  uselocale_ = function<decltype(uselocale_)>("uselocale");
  // It starts with the program's array, which the program's next setenv() may free.
  set_environment({});
}

// A C library sets up the tables of isspace() and its kin only in the threads that it started, and
// in the one that loaded it. Choosing a locale sets them up in any other.
void PrivateLibrary::enter() const { uselocale_(LC_GLOBAL_LOCALE); }

void PrivateLibrary::set_environment(std::vector<std::string> variables) {
  variables_ = std::move(variables);
  environment_.clear();
  for (std::string& variable : variables_) environment_.push_back(variable.data());
  environment_.push_back(nullptr);
  *static_cast<char***>(symbol("environ")) = environment_.data();
}

void PrivateLibrary::Close::operator()(void* handle) const { dlclose(handle); }

void* PrivateLibrary::symbol(const char* name) const {
  void* address = dlsym(handles_.back().get(), name);
  if (!address) fail(Fault::internal, "{}", printable(dlerror()));
  return address;
}

}  // namespace toporank
