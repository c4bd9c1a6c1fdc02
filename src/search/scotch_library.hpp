#pragma once

#include <cstdint>
#include <cstdio>

#include <scotch.h>

#include "io/private_library.hpp"

#ifdef TOPORANK_SCOTCH_PATH
#define TOPORANK_SCOTCH_FUNCTION(name) TOPORANK_PRIVATE_FUNCTION(library_, name)
#else
// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared.
#define TOPORANK_SCOTCH_FUNCTION(name) decltype(&::name) name = &::name
#endif

namespace toporank {

/// Our own copy of Scotch: linked statically, or else loaded on first use. Builds with 32-bit and
/// 64-bit integers share a SONAME, so a shared one is never linked.
class ScotchLibrary {
#ifdef TOPORANK_SCOTCH_PATH
  // Before the functions, which are fetched from it. libscotcherr has the error functions.
  PrivateLibrary library_{TOPORANK_SCOTCH_ERROR_PATH, TOPORANK_SCOTCH_PATH};
#endif

 public:
  /// Also readies the calling thread to call the functions.
  static const ScotchLibrary& get();

  /// Fails unless `status`, which this thread's last call returned, means success.
  static void check(int status);

  TOPORANK_SCOTCH_FUNCTION(SCOTCH_version);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_numSizeof);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_archInit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_archExit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_archCmpltw);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_graphInit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_graphExit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_graphBuild);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_graphMap);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_stratInit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_stratExit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_stratGraphMap);
#if SCOTCH_VERSION >= 7
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextInit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextExit);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextOptionSetNum);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextRandomClone);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextRandomSeed);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextThreadSpawn);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_contextBindGraph);
#else
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_randomSeed);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_randomSave);
  TOPORANK_SCOTCH_FUNCTION(SCOTCH_randomLoad);
  // A FILE that Scotch uses must come from its own C library.
  TOPORANK_SCOTCH_FUNCTION(fmemopen);
  TOPORANK_SCOTCH_FUNCTION(fclose);
#endif

 private:
  ScotchLibrary();
};

}  // namespace toporank
