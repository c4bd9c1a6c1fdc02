#include "search/grid_recognition.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "model/limits.hpp"
#include "search/presets.hpp"
#include "search/product_grid.hpp"

namespace toporank {
namespace {

using namespace presets::recognition;

int highest_degree(const Graph& graph) {
  int highest = 0;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) highest = std::max(highest, graph.degree(v));
  return highest;
}

/// The step between two cells, modulo the sides, as the cell that it leads to from the origin.
int step_between(const std::vector<int>& sides, int from, int to) {
  int step = 0;
  int stride = 1;
  for (auto side = sides.rbegin(); side != sides.rend(); stride *= *side++) {
    const int difference = to % *side - from % *side;
    step += stride * (difference < 0 ? difference + *side : difference);
    from /= *side;
    to /= *side;
  }
  return step;
}

/// Counts the different steps that a sample of the vertices takes.
class StepCounter {
 public:
  explicit StepCounter(const Graph& graph) : graph_(graph), seen_in_(graph.vertex_count()) {}

  /// Stops just above `enough`.
  size_t count(const std::vector<int>& sides, size_t enough) {
    constexpr std::int64_t large_prime = 2'147'483'647;
    ++round_;
    size_t steps = 0;
    for (int i = 0, arcs = 0;
         i < (arcs < enough_arcs ? max_samples : min_samples) && steps <= enough; ++i) {
      const auto v = static_cast<Vertex>(i * large_prime % graph_.vertex_count());
      for (const Vertex u : graph_.neighbours(v))
        steps += std::exchange(seen_in_[step_between(sides, v, u)], round_) != round_;
      arcs += graph_.degree(v);
    }
    return steps;
  }

 private:
  const Graph& graph_;
  std::vector<int> seen_in_;  ///< The last round in which each step was taken.
  int round_ = 0;
};

/// In row-major order each axis's stride divides the next and is a common difference of
/// neighbours. The true sides explain the edges with the fewest different steps.
std::optional<Layout> row_major_layout(const Graph& graph) {
  const int count = graph.vertex_count();
  std::vector<int> frequency(count);
  // Both ends count, which saves a branch that cannot be predicted.
  for (Vertex u = 0; u < count; ++u) {
    for (const Vertex v : graph.neighbours(u)) ++frequency[std::abs(v - u)];
  }
  std::vector<int> strides = divisors(count);
  std::erase_if(strides,
                [&](int s) { return s == 1 || s == count || frequency[s] / 2 < count / 3; });

  std::vector<int> best;
  size_t fewest = 2 * static_cast<size_t>(highest_degree(graph));
  StepCounter counter(graph);
  int chains_left = max_stride_chains;
  const std::function<void(std::vector<int>, int)> extend = [&](std::vector<int> sides, int inner) {
    if (--chains_left < 0) return;
    sides.push_back(inner);
    const size_t steps = counter.count(sides, fewest);
    if (steps < fewest || (steps == fewest && sides.size() > best.size())) {
      fewest = steps;
      best = sides;
    }
    for (const int stride : strides) {
      if (stride >= inner || inner % stride != 0) continue;
      sides.back() = inner / stride;
      extend(sides, stride);
    }
  };
  extend({}, count);
  if (best.empty()) return std::nullopt;
  std::vector<Vertex> vertex_at(count);
  std::iota(vertex_at.begin(), vertex_at.end(), 0);
  return Layout{best, vertex_at};
}

bool all_have_an_edge_of(Weight least, const Graph& graph) {
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (std::ranges::none_of(graph.weights(v), [&](Weight each) { return each >= least; }))
      return false;
  }
  return true;
}

/// Diagonal exchanges are lighter than those across faces, so leaving them out bares the grid.
std::optional<Layout> heavy_edge_layout(const Graph& graph) {
  const std::set<Weight, std::greater<>> classes(graph.weights(0).begin(), graph.weights(0).end());
  size_t tried = 0;
  for (const Weight least : classes) {
    if (++tried > max_weight_classes || tried == classes.size()) break;
    if (!all_have_an_edge_of(least, graph)) continue;
    if (auto layout = product_layout(graph.heavy_part(least))) return layout;
  }
  return std::nullopt;
}

/// Reads the stencil and the periods off the edges, unless they are too varied for a grid.
std::optional<FoundGrid> describe(const Graph& graph, std::optional<Layout> layout) {
  if (!layout) return std::nullopt;
  const std::vector<int>& sides = layout->sides;
  const int dimensions = static_cast<int>(sides.size());
  std::vector<int> cell_of(graph.vertex_count());
  for (int cell = 0; cell < graph.vertex_count(); ++cell) cell_of[layout->vertex_at[cell]] = cell;

  struct Tally {
    int code;
    Weight first;
    Weight total = 0;
    Weight edges = 0;
  };
  const size_t max_steps = std::min(2 * highest_degree(graph), limits::stencil_offsets);
  std::vector<Tally> tallies;
  std::vector<int> tally_of(graph.vertex_count(), -1);
  bool regular = true;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (tallies.size() > max_steps) return;
    const int step = step_between(sides, cell_of[u], cell_of[v]);
    if (tally_of[step] < 0) {
      const int opposite = step_between(sides, cell_of[v], cell_of[u]);
      tally_of[step] = tally_of[opposite] = static_cast<int>(tallies.size());
      tallies.push_back({std::min(step, opposite), weight});
    }
    Tally& tally = tallies[tally_of[step]];
    tally.total += weight;
    ++tally.edges;
    regular = regular && weight == tally.first;
  });
  if (tallies.size() > max_steps) return std::nullopt;

  std::vector<bool> periodic(dimensions);
  const auto at_origin = graph.neighbours(layout->vertex_at[0]);
  for (int d = dimensions - 1, stride = 1; d >= 0; stride *= sides[d--]) {
    const Vertex last = layout->vertex_at[static_cast<size_t>(sides[d] - 1) * stride];
    periodic[d] = sides[d] > 2 && std::binary_search(at_origin.begin(), at_origin.end(), last);
  }
  Stencil stencil;
  for (const Tally& tally : tallies) {
    std::vector<int> step(dimensions);
    for (int d = dimensions - 1, rest = tally.code; d >= 0; rest /= sides[d--]) {
      step[d] = rest % sides[d] - (rest % sides[d] > sides[d] / 2 ? sides[d] : 0);
    }
    // Sharing the total among the grid's edges also covers a step that meets each pair twice.
    const std::int64_t edges = Grid(sides, periodic, {{step, 1}}).edge_count();
    stencil.push_back({step, std::max<Weight>(1, tally.total / std::max<std::int64_t>(1, edges))});
    regular = regular && (edges == tally.edges || edges == 2 * tally.edges);
  }
  Grid grid(sides, periodic, stencil);
  const bool mostly_gaps = grid.edge_count() > 2 * graph.edge_count();
  if (mostly_gaps) return std::nullopt;
  return FoundGrid{std::move(grid), std::move(layout->vertex_at), regular};
}

}  // namespace

std::optional<FoundGrid> recognise_grid(const Graph& graph) {
  const std::int64_t count = graph.vertex_count();
  const bool nearly_complete = count > 64 && graph.edge_count() > count * count / 8;
  if (graph.edge_count() == 0 || nearly_complete) return std::nullopt;
  std::optional<FoundGrid> in_order = describe(graph, row_major_layout(graph));
  if (in_order && in_order->grid.dimensions() > 1) return in_order;
  if (auto found = describe(graph, product_layout(graph))) return found;
  if (auto found = describe(graph, heavy_edge_layout(graph))) return found;
  // Measured traffic has its grid among many light edges, as from the coarse levels of a multigrid.
  const Graph heavy = graph.heavy_part(graph.total_weight() / graph.edge_count());
  if (heavy.total_weight() < graph.total_weight() / 3 * 2 ||
      heavy.edge_count() > graph.edge_count() / 2)
    return in_order;
  std::optional<FoundGrid> found = describe(heavy, row_major_layout(heavy));
  if (found) found->regular = false;
  return found ? found : in_order;
}

}  // namespace toporank
