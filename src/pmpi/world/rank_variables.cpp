#include "pmpi/world/rank_variables.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <map>

#include "io/job_protocol.h"
#include "model/text.hpp"
#include "pmpi/world/python.hpp"
#include "pmpi/world/start_conditions.hpp"

namespace toporank {
namespace {

std::map<const char*, std::string>& launchers_values() {
  static auto* const values = new std::map<const char*, std::string>;
  return *values;
}

void update(const char* name, RankChange change) {
  // An outer launcher's variables count its daemons, and so have other values.
  const char* value = std::getenv(name);
  if (!value || parse_number<int>(value) != change.from || change.to == change.from) return;
  launchers_values().try_emplace(name, value);
  setenv(name, std::to_string(change.to).c_str(), 1);
  python::update_variable(name, change.to);
}

/// Whether the value is still on the unmapped page that loader/tripwires.c has put it on.
bool is_unread(const char* value) {
  const auto address = reinterpret_cast<std::uintptr_t>(value);
  constexpr std::uint64_t present_or_swapped = std::uint64_t{3} << 62;
  std::uint64_t page = present_or_swapped;
  const int pages = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  const auto at = static_cast<off_t>(address / getpagesize() * sizeof page);
  const bool is_known = pread(pages, &page, sizeof page, at) == sizeof page;
  close(pages);
  return value && is_known && address % getpagesize() == 0 && (page & present_or_swapped) == 0;
}

const char* first_read(const Environment& launched, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (launched.contains(name) && !is_unread(std::getenv(name))) return name;
  }
  return nullptr;
}

}  // namespace

EarlyReads EarlyReads::observe() {
  const Environment launched = environment_of(getpid());
  return {first_read(launched, {TOPORANK_RANK_VARIABLES}),
          first_read(launched, {TOPORANK_LOCAL_RANK_VARIABLES}) != nullptr};
}

void update_rank_variables(RankChange in_world, RankChange on_node) {
  for (const char* name : {TOPORANK_RANK_VARIABLES}) update(name, in_world);
  for (const char* name : {TOPORANK_LOCAL_RANK_VARIABLES}) update(name, on_node);
}

void restore_rank_variables() {
  for (const auto& [name, value] : launchers_values()) setenv(name, value.c_str(), 1);
}

}  // namespace toporank
