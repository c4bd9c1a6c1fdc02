#include "search/product_grid.hpp"

#include <algorithm>

#include "model/limits.hpp"

// Two edges at a vertex belong to different axes exactly if they span a square. A ring of four
// comes out as two axes of two, which is the same graph.
namespace toporank {
namespace {

bool adjacent(const Graph& graph, Vertex a, Vertex b) {
  const auto around = graph.neighbours(a);
  return std::binary_search(around.begin(), around.end(), b);
}

/// The corner opposite `corner` in the square through `a` and `b`, or -1.
Vertex opposite(const Graph& graph, Vertex corner, Vertex a, Vertex b) {
  for (const Vertex v : graph.neighbours(a)) {
    if (v != corner && adjacent(graph, b, v)) return v;
  }
  return -1;
}

/// The line that leaves `origin` through `first`, up to its end or until it closes.
std::vector<Vertex> follow_axis(const Graph& graph, Vertex origin, Vertex first) {
  std::vector<Vertex> line{origin, first};
  while (std::ssize(line) <= graph.vertex_count()) {
    const Vertex previous = line[line.size() - 2];
    const Vertex here = line.back();
    const auto around = graph.neighbours(here);
    const auto ahead = std::find_if(around.begin(), around.end(), [&](Vertex v) {
      return v != previous && opposite(graph, here, previous, v) < 0;
    });
    if (ahead == around.end() || *ahead == origin) break;
    line.push_back(*ahead);
  }
  return line;
}

}  // namespace

std::optional<Layout> product_layout(const Graph& graph) {
  Vertex origin = 0;
  int highest = 0;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) < graph.degree(origin)) origin = v;
    highest = std::max(highest, graph.degree(v));
  }
  if (highest > 2 * graph.degree(origin) || highest > limits::grid_dimensions) return std::nullopt;

  // Each new axis copies the block found so far along its line, square by square.
  Layout layout{{}, {origin}};
  std::vector<Vertex>& at = layout.vertex_at;
  std::vector<char> placed(graph.vertex_count());
  placed[origin] = 1;
  for (const Vertex first : graph.neighbours(origin)) {
    if (placed[first]) continue;
    const std::vector<Vertex> line = follow_axis(graph, origin, first);
    const size_t block = at.size();
    for (size_t cell = block; cell < block * line.size(); ++cell) {
      Vertex v = line[cell / block];
      if (cell % block != 0) {
        size_t stride = 1;
        for (auto side = layout.sides.rbegin(); cell / stride % *side == 0; ++side) stride *= *side;
        v = opposite(graph, at[cell - block - stride], at[cell - block], at[cell - stride]);
      }
      if (v < 0 || placed[v]) return std::nullopt;
      placed[v] = 1;
      at.push_back(v);
    }
    layout.sides.insert(layout.sides.begin(), static_cast<int>(line.size()));
  }
  if (std::ssize(at) != graph.vertex_count()) return std::nullopt;
  return layout;
}

}  // namespace toporank
