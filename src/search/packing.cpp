#include "search/packing.hpp"

#include <algorithm>
#include <cmath>

#include "model/random.hpp"
#include "search/partition_table.hpp"
#include "search/presets.hpp"

namespace toporank {

Partition pack(const PartitionProblem& clusters, const Partition& start, double price,
               std::uint64_t seed) {
  using namespace presets::packing;
  PartitionTable table(clusters, start);
  const float per_rank = table.rescaled(price);
  const auto overflow_change = [&](int part, int added) {
    return std::max(0, table.excess(part) + added) - std::max(0, table.excess(part));
  };
  Random random(seed);
  Partition best = start;
  float change = 0;
  float least_change = 0;
  for (int step = 0; step < steps; ++step) {
    const float temperature =
        per_rank * first_heat *
        std::pow(last_heat / first_heat, static_cast<float>(step) / (steps - 1));
    for (int tried = 0; tried < tries_per_vertex * table.vertex_count(); ++tried) {
      const auto u = static_cast<Vertex>(random.below(table.vertex_count()));
      const auto v = static_cast<Vertex>(random.below(table.vertex_count()));
      const int from = table.parts()[u];
      const int to = table.parts()[v];
      if (from == to || table.locked(u) || table.locked(v)) continue;
      const bool swaps = tried % 4 != 0;
      const int moved = table.width(u) - (swaps ? table.width(v) : 0);
      const float overflow =
          per_rank * static_cast<float>(overflow_change(from, -moved) + overflow_change(to, moved));
      const float loss =
          overflow + static_cast<float>(table.loss(u, to) + (swaps ? table.loss(v, from) : 0));
      if (loss > 8 * temperature) continue;
      const float allowed =
          -temperature * std::log(static_cast<float>(1 + random.below(4096)) / 4096);
      if (loss > allowed) continue;
      // An edge between the two stays cut, so the loss above may be too low.
      const Weight before = table.cut();
      table.move(u, to);
      if (swaps) table.move(v, from);
      change += overflow + static_cast<float>(table.cut() - before);
    }
    if (change < least_change) {
      least_change = change;
      best = table.parts();
    }
  }
  return best;
}

}  // namespace toporank
