#pragma once

#include <string_view>
#include <vector>

#include "model/graph.hpp"
#include "model/machine.hpp"

namespace toporank {

/// Weight x distance. Recorded bytes times a distance can pass 64 bits.
__extension__ using Cost = __int128;

/// What a unit of weight costs between two ranks, by the highest level that parts them.
struct Distances {
  /// By LevelKind. Each further tier of switches adds the step from `node` to `switch`.
  std::array<int, level_table.size()> of_kind{};

  Distances();
  int operator[](LevelKind kind) const { return of_kind[static_cast<int>(kind)]; }

  /// Reads "node=50,socket=5". Levels left out keep their default as far as the order allows.
  static Distances parse(std::string_view text);

  /// Indexed by Machine::parting_level().
  std::vector<Weight> by_level(const Machine& machine) const;
};

}  // namespace toporank
