#include "place/rank_variables.hpp"

#include <dlfcn.h>

#include <cstring>
#include <map>

#include "calls/inside.hpp"
#include "io/job_protocol.h"
#include "loader/early_reads.h"
#include "model/error.hpp"
#include "model/text.hpp"
#include "runtime/world.hpp"

namespace toporank {
namespace {

std::map<const char*, std::string>& launchers_values() {
  static auto* const values = new std::map<const char*, std::string>;
  return *values;
}

/// Calls a function of Python's C API, whose signatures are the same in all of Python 3. Where
/// there is no Python, the result is zero.
template <class Result, class... Args>
Result python(const char* name, Args... args) {
  void* function = dlsym(RTLD_DEFAULT, name);
  dlerror();
  return function ? reinterpret_cast<Result (*)(Args...)>(function)(args...) : Result();
}

/// Python has copied the environment as it started, so setenv() does not reach os.environ.
void update_pythons_copy(const char* name, int value) {
  if (python<int>("Py_IsInitialized") == 0) return;
  const std::string code = fmt::format("__import__('os').environ['{}'] = '{}'", name, value);
  const int lock = python<int>("PyGILState_Ensure");
  const int failed = python<int>("PyRun_SimpleStringFlags", code.c_str(), nullptr);
  python<void>("PyGILState_Release", lock);
  if (failed != 0) fail(Fault::internal, "Python's copy of {} could not be changed", name);
}

void update(const char* name, RankChange change) {
  // An outer launcher's variables count its daemons, and so have other values.
  const char* value = std::getenv(name);
  if (!value || parse_number<int>(value) != change.from || change.to == change.from) return;
  launchers_values().try_emplace(name, value);
  setenv(name, std::to_string(change.to).c_str(), 1);
  update_pythons_copy(name, change.to);
}

/// As addr2line takes it, unless the function is exported.
std::string place_in_code(const void* address) {
  Dl_info code{};
  if (dladdr(address, &code) == 0) return "the program";
  const std::string_view file = basename(code.dli_fname);
  if (code.dli_sname) return fmt::format("{}() in {}", code.dli_sname, file);
  return fmt::format("{}+{:#x}", file,
                     static_cast<const char*>(address) - static_cast<const char*>(code.dli_fbase));
}

}  // namespace

VariablesRead VariablesRead::so_far() {
  const auto* reads = static_cast<const EarlyReads*>(dlsym(RTLD_DEFAULT, TOPORANK_EARLY_READS));
  dlerror();
  if (!reads) return {};
  return {reads->rank_variable
              ? fmt::format("{} has read {}", place_in_code(reads->caller), reads->rank_variable)
              : "",
          reads->has_read_local_rank != 0};
}

void update_rank_variables(RankChange in_world, RankChange on_node) {
  for (const char* name : {TOPORANK_RANK_VARIABLES}) update(name, in_world);
  for (const char* name : {TOPORANK_LOCAL_RANK_VARIABLES}) update(name, on_node);
}

void restore_rank_variables_after_world() {
  if (Inside::now() || has_world()) return;
  for (const auto& [name, value] : launchers_values()) setenv(name, value.c_str(), 1);
}

}  // namespace toporank
