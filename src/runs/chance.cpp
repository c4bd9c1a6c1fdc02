#include "runs/chance.hpp"

#include <algorithm>
#include <cmath>

#include "search/presets.hpp"

namespace toporank {
namespace {

using namespace presets::chance;

/// Among how many equal partners an average rank's bytes would be as concentrated as they are.
double effective_partners(const Traffic& traffic) {
  double sum = 0;
  double squares = 0;
  traffic.for_each_edge([&](Vertex /*u*/, Vertex /*v*/, Weight weight) {
    sum += static_cast<double>(weight);
    squares += std::pow(static_cast<double>(weight), 2);
  });
  return 2 * sum * sum / std::max(1.0, squares) / traffic.vertex_count();
}

/// The differences in rank, round the ring, at which most ranks have a partner.
class RegularOffsets {
 public:
  explicit RegularOffsets(const Traffic& traffic) : ranks_with_(traffic.vertex_count()) {
    traffic.for_each_edge([&](Vertex u, Vertex v, Weight /*weight*/) {
      ++ranks_with_[std::abs(v - u)];
      ++ranks_with_[ranks_with_.size() - std::abs(v - u)];
    });
  }

  bool join(Vertex u, Vertex v) const {
    return 4 * ranks_with_[std::abs(v - u)] >= 3 * ranks_with_.size();
  }

 private:
  std::vector<size_t> ranks_with_;
};

/// Light traffic, such as that of reductions, would close a cycle through any edge.
std::vector<std::vector<Vertex>> main_partners(const Graph& graph) {
  std::vector<std::vector<Vertex>> partners(graph.vertex_count());
  for (Vertex u = 0; u < graph.vertex_count(); ++u) {
    std::vector<std::pair<Weight, Vertex>> arcs;
    graph.for_each_arc(u, [&](Vertex v, Weight weight) { arcs.emplace_back(weight, v); });
    std::sort(arcs.rbegin(), arcs.rend());
    for (const auto& [weight, v] : arcs) {
      if (partners[u].size() < max_main_partners && weight >= arcs.front().first / max_weight_ratio)
        partners[u].push_back(v);
    }
  }
  return partners;
}

/// Neighbours in space have a third in common, or two others that are neighbours too.
bool is_on_short_cycle(Vertex u, Vertex v, const std::vector<std::vector<Vertex>>& partners) {
  for (const Vertex a : partners[u]) {
    for (const Vertex b : partners[v]) {
      if (a != v && b != u && (a == b || std::ranges::count(partners[a], b) > 0)) return true;
    }
  }
  return false;
}

/// If launch order serves no regular traffic better, then it is as good as any for the next draw.
bool separates_neighbours_for_random_edges(const Traffic& traffic, std::span<const int> before,
                                           std::span<const int> after) {
  const RegularOffsets regular(traffic);
  Weight off_node = 0;
  Weight loss = 0;
  traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    const Weight left_before = before[u] != before[v] ? weight : 0;
    off_node += left_before;
    if (regular.join(u, v)) loss += (after[u] != after[v] ? weight : 0) - left_before;
  });
  if (static_cast<double>(loss) <= max_regular_loss * static_cast<double>(off_node)) return false;

  const auto partners = main_partners(traffic.graph());
  Weight irregular = 0;
  Weight random = 0;
  traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (regular.join(u, v)) return;
    irregular += weight;
    if (std::ranges::count(partners[u], v) > 0 && !is_on_short_cycle(u, v, partners))
      random += weight;
  });
  return static_cast<double>(random) > max_random_share * static_cast<double>(irregular);
}

}  // namespace

std::string doubt_about(double gain, const Traffic& traffic, std::span<const int> before,
                        std::span<const int> after) {
  if (gain <= 0) return "";
  const double many = std::min(max_steady_partners, traffic.vertex_count() / 2.0);
  const char* cause =
      gain < max_gain_by_chance && effective_partners(traffic) > many
          ? "each rank has many partners"
      : separates_neighbours_for_random_edges(traffic, before, after)
          ? "the order would separate regular neighbours for partners that look random"
          : nullptr;
  return cause ? std::string("gain may be chance, since ") + cause : "";
}

}  // namespace toporank
