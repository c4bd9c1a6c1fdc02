#include "pmpi/world/rank_variables.hpp"

#include <map>

#include "io/job_protocol.h"
#include "model/text.hpp"
#include "pmpi/world/python.hpp"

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

}  // namespace

void update_rank_variables(RankChange in_world, RankChange on_node) {
  for (const char* name : {TOPORANK_RANK_VARIABLES}) update(name, in_world);
  for (const char* name : {TOPORANK_LOCAL_RANK_VARIABLES}) update(name, on_node);
}

void restore_rank_variables() {
  for (const auto& [name, value] : launchers_values()) setenv(name, value.c_str(), 1);
}

}  // namespace toporank
