#include "hardware/hwloc_library.hpp"

#include <unistd.h>

#include "model/error.hpp"

namespace toporank {

HwlocLibrary::HwlocLibrary() : library_({TOPORANK_HWLOC_PATH}) {
  const unsigned version = hwloc_get_api_version();
  if (version >> 16 != HWLOC_API_VERSION >> 16) {
    fail(Fault::internal, "toporank was built for hwloc {}, and found hwloc {}",
         HWLOC_API_VERSION >> 16, version >> 16);
  }
}

HwlocLibrary& HwlocLibrary::get() {
  // Never destroyed: a program may call MPI from its own exit handlers.
  static auto* const library = new HwlocLibrary;
  return *library;
}

std::unique_lock<std::mutex> HwlocLibrary::enter() {
  std::unique_lock lock(in_use_);
  // Plugins would load GPU and X11 libraries, and libxml2 makes pthread keys. hwloc reads PCI
  // devices and XML without them. These come first, so they win over the user's.
  std::vector<std::string> variables{"HWLOC_PLUGINS_PATH=", "HWLOC_LIBXML=0"};
  for (char** variable = environ; variable && *variable; ++variable) {
    if (std::string_view(*variable).starts_with("HWLOC_")) variables.emplace_back(*variable);
  }
  library_.set_environment(std::move(variables));
  library_.enter();
  return lock;
}

}  // namespace toporank
