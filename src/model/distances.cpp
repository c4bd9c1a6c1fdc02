#include "model/distances.hpp"

#include <algorithm>
#include <array>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {

Distances::Distances() {
  for (size_t i = 0; i < of_kind.size(); ++i) of_kind[i] = level_table[i].default_distance;
}

Distances Distances::parse(std::string_view text) {
  std::array<std::optional<int>, level_table.size()> given;
  for (const std::string_view item : words(text, ", ")) {
    const auto pair = split(item, '=');
    const auto* name =
        std::find_if(level_table.begin(), level_table.end(),
                     [&](const LevelTraits& level) { return lower(pair.front()) == level.key; });
    const int value = pair.size() == 2 ? parse_number<int>(pair[1]).value_or(-1) : -1;
    if (name == level_table.end() || value < 0 || value > limits::distance) {
      fail(Fault::usage,
           "{} is not LEVEL=N, with a level among switch, node, socket, numa, gpu_package, gpu, l3 "
           "and core, and N from 0 to {}",
           excerpt(item), limits::distance);
    }
    given[name - level_table.begin()] = value;
  }
  Distances result;
  result.of_kind.front() = 2 * given[1].value_or(result[LevelKind::node]);
  int ceiling = 2 * limits::distance;
  for (size_t i = 0; i < level_table.size(); ++i) {
    int floor = 0;
    for (size_t j = i + 1; j < level_table.size(); ++j)
      floor = std::max(floor, given[j].value_or(0));
    if (given[i].value_or(floor) < floor) {
      fail(Fault::usage, "the distance of {} is less than that of a level inside it",
           level_table[i].key);
    }
    ceiling = given[i].value_or(std::clamp(result.of_kind[i], floor, ceiling));
    result.of_kind[i] = ceiling;
  }
  return result;
}

std::vector<Weight> Distances::by_level(const Machine& machine) const {
  std::vector<Weight> result;
  const Distances& of = *this;
  const Weight per_tier = of[LevelKind::switches] - of[LevelKind::node];
  for (const Level& level : machine.levels())
    result.push_back(level.tier > 0 ? of[LevelKind::node] + per_tier * level.tier : of[level.kind]);
  result.push_back(of[LevelKind::core]);
  return result;
}

}  // namespace toporank
