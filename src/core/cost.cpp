#include "core/cost.hpp"

#include <array>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace toporank {
namespace {

constexpr std::array<std::string_view, 6> names{"switch", "node", "socket", "numa", "l3", "core"};
constexpr std::array members{&Distances::switches, &Distances::node, &Distances::socket,
                             &Distances::numa,     &Distances::l3,   &Distances::core};

}  // namespace

Distances Distances::parse(std::string_view text) {
  std::array<std::optional<int>, names.size()> given;
  for (const std::string_view item : words(text, ", ")) {
    const auto pair = split(item, '=');
    const auto* name = std::find(names.begin(), names.end(), lower(pair.front()));
    const int value = pair.size() == 2 ? parse_number<int>(pair[1]).value_or(-1) : -1;
    if (name == names.end() || value < 0 || value > limits::distance) {
      fail(Fault::usage,
           "{} is not LEVEL=N, with a level among switch, node, socket, numa, l3 and core, and N "
           "from 0 to {}",
           excerpt(item), limits::distance);
    }
    given[name - names.begin()] = value;
  }
  Distances result;
  result.switches = 2 * given[1].value_or(result.node);
  int ceiling = 2 * limits::distance;
  for (size_t i = 0; i < names.size(); ++i) {
    int floor = 0;
    for (size_t j = i + 1; j < names.size(); ++j) floor = std::max(floor, given[j].value_or(0));
    if (given[i].value_or(floor) < floor) {
      fail(Fault::usage, "the distance of {} is less than that of a level inside it", names[i]);
    }
    ceiling = given[i].value_or(std::clamp(result.*members[i], floor, ceiling));
    result.*members[i] = ceiling;
  }
  return result;
}

std::vector<Weight> Distances::by_level(const Machine& machine) const {
  std::vector<Weight> result;
  for (const Level& level : machine.levels()) {
    result.push_back(level.kind == LevelKind::switches
                         ? node + Weight{switches - node} * level.tier
                         : this->*members[static_cast<int>(level.kind)]);
  }
  result.push_back(core);
  return result;
}

}  // namespace toporank
