#include "mappers/split.hpp"

#include <algorithm>

namespace toporank {

Cut cut_of(const Split& split, const Parts& parts) {
  Cut cut;
  std::vector<Weight> load(split.part_count());
  for (Vertex v = 0; v < split.graph.vertex_count(); ++v) {
    Weight outside = 0;
    split.graph.for_each_arc(v,
                             [&](Vertex u, Weight w) { outside += parts[u] != parts[v] ? w : 0; });
    load[parts[v]] += outside;
  }
  std::uint64_t twice = 0;
  for (const Weight part_load : load) twice += part_load;
  cut.weight = static_cast<Weight>(twice / 2);
  cut.busiest = *std::max_element(load.begin(), load.end());
  return cut;
}

Parts consecutive_parts(const std::vector<int>& sizes) {
  Parts parts;
  for (int part = 0; part < std::ssize(sizes); ++part) parts.insert(parts.end(), sizes[part], part);
  return parts;
}

Graph quotient(const Graph& graph, const Parts& parts, int part_count) {
  std::vector<Edge> edges;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (parts[u] != parts[v]) edges.push_back({parts[u], parts[v], weight});
  });
  return {part_count, edges};
}

}  // namespace toporank
