#include "search/multilevel.hpp"

#include <deque>

#include "model/random.hpp"
#include "search/coarsening.hpp"
#include "search/packing.hpp"
#include "search/scotch.hpp"

namespace toporank {
namespace {

Schedule fitted(Schedule schedule, const Graph& graph) {
  using presets::annealing::usual_degree;
  const double degree = 2.0 * static_cast<double>(graph.edge_count()) / graph.vertex_count();
  if (degree > usual_degree)
    schedule.sweeps = static_cast<int>(schedule.sweeps * usual_degree / degree);
  return schedule;
}

}  // namespace

Partition multilevel(const PartitionProblem& problem, Partition start, CoarseLevels levels,
                     Schedule schedule, std::uint64_t seed) {
  const double widest =
      levels.widest_cluster * problem.graph->vertex_count() / problem.part_count();
  const Schedule on_coarse_level{levels.sweeps, presets::coarsening::heat};
  std::deque<Coarsening> coarser;
  const auto coarsest = [&]() -> const PartitionProblem& {
    return coarser.empty() ? problem : coarser.back().problem;
  };
  Partition parts = std::move(start);
  for (int width = 2; levels.sweeps > 0 && width < 2 * widest; width *= 2) {
    Coarsening next =
        coarsen(coarsest(), parts, std::min(width, static_cast<int>(widest)), mix(seed, width));
    if (next.problem.graph->vertex_count() >
        presets::coarsening::least_shrinking * coarsest().graph->vertex_count())
      break;
    parts = next.coarser(parts);
    coarser.push_back(std::move(next));
  }
  if (parts.empty()) parts = scotch_parts(coarsest(), seed);
  const auto total = static_cast<double>(problem.graph->total_weight());
  const auto between = static_cast<double>(coarsest().graph->total_weight());
  // Soft sizes would end in cutting such clusters. Small ones fit either way, so half the tries
  // pack.
  if (levels.packs && between < presets::packing::share_between_tight_clusters * total &&
      seed % 2 == 1) {
    const double price = (total - between) / problem.graph->vertex_count();
    parts = anneal(coarsest(), parts, fitted(on_coarse_level, *coarsest().graph), seed);
    parts = pack(coarsest(), parts, price, seed);
    for (; !coarser.empty(); coarser.pop_back()) parts = coarser.back().finer(parts);
  }
  for (; !coarser.empty(); coarser.pop_back()) {
    const Schedule on_level = fitted(on_coarse_level, *coarsest().graph);
    parts = coarser.back().finer(anneal(coarsest(), parts, on_level, seed));
  }
  return schedule.sweeps > 0 ? anneal(problem, parts, fitted(schedule, *problem.graph), seed)
                             : parts;
}

}  // namespace toporank
