#include "search/scotch_library.hpp"

#include <array>
#include <cstdarg>

#include "model/error.hpp"

#ifndef TOPORANK_SCOTCH_PATH
namespace {
thread_local std::array<char, 200> last_scotch_error{};
}

// Scotch leaves these two to its user. Ours keep it off the host program's stderr.
extern "C" void SCOTCH_errorPrint(const char* const format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(last_scotch_error.data(), last_scotch_error.size(), format, arguments);
  va_end(arguments);
}
extern "C" void SCOTCH_errorPrintW(const char* const /*format*/, ...) {}
#endif

namespace toporank {

// With another width Scotch returns success and nonsense, and any release may enlarge its structs.
ScotchLibrary::ScotchLibrary() {
  constexpr std::array<int, 4> built{SCOTCH_VERSION, SCOTCH_RELEASE, SCOTCH_PATCHLEVEL,
                                     sizeof(SCOTCH_Num)};
  std::array<int, 4> found{0, 0, 0, SCOTCH_numSizeof()};
  SCOTCH_version(&found[0], &found[1], &found[2]);
  if (found == built) return;
  const auto named = [](const std::array<int, 4>& build) {
    return fmt::format("{}.{}.{} with {}-bit integers", build[0], build[1], build[2], 8 * build[3]);
  };
  fail(Fault::internal, "toporank was built for Scotch {}, and found {}; build it again",
       named(built), named(found));
}

const ScotchLibrary& ScotchLibrary::get() {
  // Never destroyed: a program may call MPI from its own exit handlers.
  static const auto* const scotch = new ScotchLibrary;
#ifdef TOPORANK_SCOTCH_PATH
  scotch->library_.enter();
#endif
  return *scotch;
}

void ScotchLibrary::check(int status) {
  if (status == 0) return;
#ifdef TOPORANK_SCOTCH_PATH
  fail(Fault::internal, "Scotch failed, and has said why on standard error");
#else
  fail(Fault::internal, "Scotch failed: {}", last_scotch_error.data());
#endif
}

}  // namespace toporank
