#include "refine/uplinks.hpp"

#include <cmath>
#include <numeric>

#include "model/random.hpp"
#include "partition/partition.hpp"

namespace toporank {
namespace {

constexpr double least_relief = 0.03;
constexpr std::int64_t max_proposals = 1 << 22;

/// Nodes' contents are the vertices here, and the nodes themselves their seats.
class UplinkSearch {
 public:
  UplinkSearch(const Problem& problem, const Distances& distances, const Placement& placement)
      : machine_(problem.machine),
        nodes_(machine_.nodes()),
        leaves_(machine_.levels()[machine_.node_depth() - 1]),
        shape_(machine_.shapes()[machine_.node_depth()]),
        distance_(distances.by_level(machine_)),
        seat_(nodes_.group_count()),
        load_(leaves_.group_count()) {
    Partition node_of(placement.size());
    for (Vertex v = 0; v < placement.size(); ++v) node_of[v] = nodes_.group(placement.slot_of(v));
    graph_ = quotient(problem.traffic.graph(), node_of, nodes_.group_count());
    pinned_ = problem.pin_first ? node_of[0] : -1;
    std::iota(seat_.begin(), seat_.end(), 0);
    graph_.for_each_edge(
        [&](int a, int b, Weight weight) { add_edge(a, b, static_cast<double>(weight)); });
    added_cost_ = 0;
    scale_ = *std::max_element(load_.begin(), load_.end());
  }

  /// Threshold accepting on a sum that the largest loads dominate. Returns the best seats.
  std::optional<std::vector<int>> run(std::int64_t proposals, double cost_allowance,
                                      std::uint64_t seed) {
    Random random(seed);
    std::optional<std::vector<int>> best;
    double best_peak = (1 - least_relief) * scale_;
    for (std::int64_t step = 0; step < proposals && scale_ > 0; ++step) {
      // Two steps away, since a node fits best beside its own neighbours.
      const int a = random.below(graph_.vertex_count());
      const int b = any_neighbour(any_neighbour(a, random), random);
      if (leaf(a) == leaf(b) || shape_[a] != shape_[b] || a == pinned_ || b == pinned_) continue;
      const double before = strain(load_[leaf(a)]) + strain(load_[leaf(b)]);
      exchange(a, b);
      const double threshold =
          0.5 * (1 - static_cast<double>(step) / static_cast<double>(proposals));
      if (added_cost_ > cost_allowance ||
          strain(load_[leaf(a)]) + strain(load_[leaf(b)]) > before * (1 + threshold)) {
        exchange(a, b);
      } else if (const double peak = *std::max_element(load_.begin(), load_.end());
                 peak < best_peak) {
        best_peak = peak;
        best = seat_;
      }
    }
    return best;
  }

 private:
  Slot first_slot(int node) const { return Slot{nodes_.first_slot[seat_[node]]}; }
  int leaf(int node) const { return leaves_.group(first_slot(node)); }

  double strain(double load) const {
    const double square = load / scale_ * load / scale_;
    return square * square * square * square;
  }

  int any_neighbour(int node, Random& random) const {
    return graph_.degree(node) == 0 ? node
                                    : graph_.neighbours(node)[random.below(graph_.degree(node))];
  }

  void add_edge(int a, int b, double weight) {
    added_cost_ += weight * static_cast<double>(
                                distance_[machine_.parting_level(first_slot(a), first_slot(b))]);
    if (leaf(a) == leaf(b)) return;
    load_[leaf(a)] += weight;
    load_[leaf(b)] += weight;
  }

  void exchange(int a, int b) {
    for (const double sign : {-1, 1}) {
      for (const int node : {a, b}) {
        graph_.for_each_arc(node, [&](int other, Weight weight) {
          if (other != a && other != b) add_edge(node, other, sign * static_cast<double>(weight));
        });
      }
      if (sign < 0) std::swap(seat_[a], seat_[b]);
    }
  }

  const Machine& machine_;
  const Level& nodes_;
  const Level& leaves_;
  std::vector<int> shape_;
  std::vector<Weight> distance_;
  Graph graph_;
  int pinned_;
  std::vector<int> seat_;
  std::vector<double> load_;
  double scale_;
  double added_cost_ = 0;
};

}  // namespace

std::optional<Placement> relieve_uplinks(const Problem& problem, const Options& options,
                                         const Placement& placement, Cost cost, Cost ceiling) {
  const Machine& machine = problem.machine;
  const Level& nodes = machine.nodes();
  if (machine.node_depth() == 0 || problem.keep_nodes) return {};
  const std::int64_t a_node = options.effort == Effort::fast   ? 100
                              : options.effort == Effort::high ? 10000
                                                               : 1000;
  const auto seats = UplinkSearch(problem, options.distances, placement)
                         .run(std::min(max_proposals, a_node * nodes.group_count()),
                              static_cast<double>(ceiling - cost), options.seed);
  if (!seats) return {};
  std::vector<Slot> slots(placement.size());
  for (Vertex v = 0; v < placement.size(); ++v) {
    const int node = nodes.group(placement.slot_of(v));
    slots[v] = Slot{index_of(placement.slot_of(v)) - nodes.first_slot[node] +
                    nodes.first_slot[(*seats)[node]]};
  }
  return Placement(std::move(slots));
}

}  // namespace toporank
