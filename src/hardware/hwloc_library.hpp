#pragma once

#include <hwloc.h>

#include <mutex>

#include "io/private_library.hpp"

namespace toporank {

/// Our own copy of hwloc, loaded on first use. The program's may be of any version, and may come
/// later. The inline helpers of hwloc.h call hwloc by name, so they cannot be used.
class HwlocLibrary {
  // Before the functions, which are fetched from it.
  PrivateLibrary library_;
  std::mutex in_use_;

 public:
  static HwlocLibrary& get();

  /// Lets this thread call the functions while it holds the lock. hwloc sees the HWLOC_ variables
  /// as they are now.
  [[nodiscard]] std::unique_lock<std::mutex> enter();

  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_get_api_version);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_init);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_destroy);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_load);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_set_flags);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_set_type_filter);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_set_synthetic);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_set_xmlbuffer);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_topology_get_allowed_cpuset);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_bitmap_isset);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_get_type_depth);
  TOPORANK_PRIVATE_FUNCTION(library_, hwloc_get_obj_by_depth);

 private:
  HwlocLibrary();
};

}  // namespace toporank
