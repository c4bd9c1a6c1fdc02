#include "search/partition.hpp"

#include <algorithm>

namespace toporank {

Cut cut_of(const PartitionProblem& problem, const Partition& parts) {
  Cut cut;
  std::vector<Weight> load(problem.part_count());
  for (Vertex v = 0; v < problem.graph->vertex_count(); ++v) {
    Weight outside = 0;
    problem.graph->for_each_arc(
        v, [&](Vertex u, Weight w) { outside += w & -Weight{parts[u] != parts[v]}; });
    load[parts[v]] += outside;
  }
  std::uint64_t twice = 0;
  for (const Weight part_load : load) twice += part_load;
  cut.weight = static_cast<Weight>(twice / 2);
  cut.busiest = *std::max_element(load.begin(), load.end());
  return cut;
}

Partition consecutive_parts(const std::vector<int>& sizes) {
  Partition parts;
  for (int part = 0; part < std::ssize(sizes); ++part) parts.insert(parts.end(), sizes[part], part);
  return parts;
}

std::vector<std::vector<Vertex>> members_of(const Partition& parts, int part_count) {
  std::vector<std::vector<Vertex>> members(part_count);
  for (Vertex v = 0; v < std::ssize(parts); ++v) members[parts[v]].push_back(v);
  return members;
}

}  // namespace toporank
