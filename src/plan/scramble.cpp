#include "plan/scramble.hpp"

#include "model/random.hpp"
#include "plan/constraints.hpp"

namespace toporank {

/// Sattolo's shuffle, which makes one cycle.
Placement scrambled(Placement launch, std::uint64_t seed) {
  Random random(seed);
  for (Vertex v = launch.size() - 1; v > 1; --v) launch.swap(v, 1 + random.below(v - 1));
  return launch;
}

std::optional<Placement> scrambled_across_nodes(const Problem& problem, std::uint64_t seed,
                                                int nth) {
  constexpr int draws = 32;
  const Placement& launch = problem.launch;
  const auto on_other_nodes = [&, &nodes = problem.machine.nodes()](const Placement& a,
                                                                    const Placement& b) {
    int count = 0;
    for (Vertex v = 0; v < a.size(); ++v)
      count += nodes.group(a.slot_of(v)) != nodes.group(b.slot_of(v));
    return count;
  };
  const auto classes = members_by_class(problem.constraints, launch.size());
  Random random(seed);
  std::optional<Placement> best;
  for (int turn = 0; turn <= nth; ++turn) {
    const Placement last = best.value_or(launch);
    int most_moved = 0;
    for (int draw = 0; draw < draws; ++draw) {
      Placement shuffled = launch;
      for (const std::vector<Vertex>& members : classes) {
        for (int i = 1; i < std::ssize(members); ++i)
          shuffled.swap(members[i], members[random.below(i + 1)]);
      }
      std::optional<Placement> drawn = in_local_order(problem, std::move(shuffled));
      const int moved =
          drawn ? std::min(on_other_nodes(*drawn, launch), on_other_nodes(*drawn, last)) : 0;
      if (moved > most_moved) best = std::move(drawn);
      most_moved = std::max(most_moved, moved);
    }
  }
  return best;
}

}  // namespace toporank
