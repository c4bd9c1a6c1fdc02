#pragma once

#include <rapidcheck.h>

#include <algorithm>

#include "support.hpp"

namespace toporank {

/// A random graph on a random, uneven and deep machine, launched in a random order.
struct Case {
  Traffic traffic;
  std::vector<Slot> slots;
  Machine machine;
  Placement launch;

  Case(int ranks, std::uint64_t seed)
      : traffic(random_graph(ranks, seed)),
        machine(random_machine(ranks, seed, slots)),
        launch(slots) {}

  static Graph random_graph(int ranks, std::uint64_t seed) {
    Random random(seed);
    const int heaviest = std::vector{1, 10, 2147483647}[random.below(3)];
    std::vector<Edge> edges(random.below(4 * ranks));
    for (Edge& edge : edges)
      edge = {random.below(ranks), random.below(ranks), 1 + Weight{random.below(heaviest)}};
    return {ranks, edges};
  }

  static Machine random_machine(int ranks, std::uint64_t seed, std::vector<Slot>& slots) {
    Random random(seed + 1);
    const int nodes = 1 + random.below(std::min(ranks, 9));
    const bool even = random.below(2) == 0;
    std::vector<Location> locations;
    for (int rank = 0; rank < ranks; ++rank) {
      locations.push_back(even ? Location{rank % nodes, rank / nodes % 2, 0, 0}
                               : Location{random.below(nodes), random.below(3) - 1, random.below(2),
                                          random.below(2)});
    }
    SwitchPaths switches(random.below(2) == 0 ? nodes : 0);
    for (auto& path : switches) path = {random.below(2), random.below(2)};
    return Machine::over(locations, switches, slots);
  }

  Plan solve(const Options& options, bool pin, int threads = 1, bool keep_nodes = false) const {
    ThreadWorkers workers(threads);
    return plan({traffic, machine, launch, {pin, keep_nodes}}, options, workers);
  }
  Score score_of(const Placement& placement) const {
    return score(traffic, machine, {}, placement);
  }
};

inline int draw(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

}  // namespace toporank
