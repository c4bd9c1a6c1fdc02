#include "mappers/table.hpp"

#include "mappers/exhaustive.hpp"
#include "mappers/multisection.hpp"
#include "mappers/tiling.hpp"

namespace toporank {

std::vector<Proposal> propose(const Problem& problem, const Options& options, Workers& workers) {
  const auto exhaustive = [&] {
    return Proposal{
        MapperName::exhaustive, {exhaustive_placement(problem, options.distances)}, true};
  };
  const auto multisection = [&](MapperName name, Methods methods) {
    if (problem.traffic.grid() && problem.traffic.edge_count() > options.max_edges) {
      fail(Fault::limit,
           "the grid has no exact tiling, and its {} edges are more than max_edges, which is {}",
           problem.traffic.edge_count(), options.max_edges);
    }
    return Proposal{name, multisect(problem, methods, options, workers)};
  };
  const auto tilings_or = [&](MapperName name, Methods methods) {
    std::vector<Proposal> proposals{propose_tilings(problem, options)};
    if (!proposals.front().conclusive) proposals.push_back(multisection(name, methods));
    return proposals;
  };
  constexpr Methods all{.scotch = true, .strips = true, .anneal = true};
  switch (options.mapper) {
    case MapperName::exhaustive: return {exhaustive()};
    case MapperName::scotch:
      return {multisection(options.mapper, {.scotch = true, .strips = false, .anneal = false})};
    case MapperName::grid:
      return tilings_or(options.mapper, {.scotch = false, .strips = true, .anneal = false});
    case MapperName::anneal: return {multisection(options.mapper, all)};
    case MapperName::automatic: break;
  }
  if (problem.launch.size() <= exhaustive_rank_limit) return {exhaustive()};
  return tilings_or(MapperName::anneal, all);
}

}  // namespace toporank
