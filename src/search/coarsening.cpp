#include "search/coarsening.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "model/random.hpp"
#include "search/presets.hpp"

namespace toporank {
namespace {

using namespace presets::coarsening;

/// Strongest first, to within a tenth or so, and otherwise at random within nearby vertices.
std::vector<Vertex> by_strength(const std::vector<float>& strength, std::uint64_t seed) {
  constexpr int dropped_bits = 20;
  constexpr int classes = 1 << (31 - dropped_bits);
  Random random(seed);
  std::vector<int> class_of(strength.size());
  std::vector<int> first(classes + 1);
  for (size_t v = 0; v < strength.size(); ++v) {
    const float blurred = strength[v] * (1 + static_cast<float>(random.below(1024)) / 4096);
    class_of[v] = classes - 1 - (std::bit_cast<int>(blurred) >> dropped_bits);
    ++first[class_of[v] + 1];
  }
  const auto [low, high] = std::minmax_element(class_of.begin(), class_of.end());
  std::partial_sum(&first[*low], &first[*high + 1], &first[*low]);
  std::vector<Vertex> order(strength.size());
  for (Vertex v = 0; v < std::ssize(order); ++v) order[first[class_of[v]]++] = v;
  return order;
}

}  // namespace

Partition Coarsening::coarser(const Partition& fine) const {
  Partition coarse(fine.empty() ? 0 : problem.graph->vertex_count());
  for (size_t v = 0; v < fine.size(); ++v) coarse[cluster_of[v]] = fine[v];
  return coarse;
}

Partition Coarsening::finer(const Partition& coarse) const {
  Partition fine(cluster_of.size());
  for (size_t v = 0; v < fine.size(); ++v) fine[v] = coarse[cluster_of[v]];
  return fine;
}

Coarsening coarsen(const PartitionProblem& fine, const Partition& parts, int max_width,
                   std::uint64_t seed) {
  const Graph& graph = *fine.graph;
  const int count = graph.vertex_count();
  // A tie is the weight between two vertices for each pair of their ranks.
  std::vector<float> per_rank(count);
  std::vector<float> strongest(count);
  for (Vertex v = 0; v < count; ++v) per_rank[v] = 1 / static_cast<float>(fine.width(v));
  for (Vertex v = 0; v < count; ++v) {
    float most = 0;
    graph.for_each_arc(v, [&](Vertex u, Weight weight) {
      most = std::max(most, static_cast<float>(weight) * per_rank[u]);
    });
    strongest[v] = most * per_rank[v];
  }
  std::vector<Vertex> leader(count, -1);
  std::vector<int> width(count);  // Of the cluster that each vertex leads.
  for (Vertex v = 0; v < count; ++v) width[v] = fine.width(v);
  for (const Vertex v : by_strength(strongest, seed)) {
    if (leader[v] >= 0) continue;
    Vertex best = v;
    float best_tie = share_of_own_tie * strongest[v];
    graph.for_each_arc(v, [&](Vertex u, Weight whole) {
      const float weight = static_cast<float>(whole) * per_rank[v];
      if (weight <= best_tie || weight * per_rank[u] < share_of_their_tie * strongest[u]) return;
      const Vertex joined = leader[u] < 0 ? u : leader[u];
      const float tie = weight / static_cast<float>(width[joined]);
      if (tie <= best_tie || width[joined] + width[v] > max_width ||
          (!parts.empty() && parts[u] != parts[v]))
        return;
      best = joined;
      best_tie = tie;
    });
    leader[v] = leader[best] = best;
    if (best != v) width[best] += width[v];
  }
  Coarsening result{{{}, fine.sizes}, std::vector<Vertex>(count)};
  std::vector<int>& widths = result.problem.widths;
  for (Vertex v = 0; v < count; ++v) {
    if (leader[v] != v) continue;
    result.cluster_of[v] = static_cast<int>(widths.size());
    widths.push_back(width[v]);
  }
  for (Vertex v = 0; v < count; ++v) result.cluster_of[v] = result.cluster_of[leader[v]];
  result.problem.graph = graph.contracted(result.cluster_of, static_cast<int>(widths.size()));
  return result;
}

}  // namespace toporank
