#include "search/bisection_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "search/exact_bisection.hpp"
#include "search/presets.hpp"
#include "search/scotch.hpp"

namespace toporank {
namespace {

class Orderer {
 public:
  Orderer(const Graph& graph, Vertex first, std::uint64_t seed)
      : graph_(graph),
        first_(first),
        seed_(seed),
        order_(graph.vertex_count()),
        scratch_(order_.size(), -1) {
    std::iota(order_.begin(), order_.end(), 0);
    position_ = order_;
    divide(0, graph.vertex_count());
    for (int pass = 0; pass < 2; ++pass) {
      for (const auto& [begin, end] : pieces_) reverse_if_better(begin, end);
    }
  }

  std::vector<Vertex> order() && { return std::move(order_); }

 private:
  void divide(int begin, int end) {
    const int size = end - begin;
    if (size < 2) return;
    pieces_.emplace_back(begin, end);
    std::vector<Vertex> members(order_.begin() + begin, order_.begin() + end);
    std::sort(members.begin(), members.end());
    const PartitionProblem halves{graph_.induced(members, scratch_), {size / 2, size - size / 2}};
    Partition side = consecutive_parts(halves.sizes);
    if (size > presets::bisection::largest_without_scotch) {
      side = scotch_parts(halves, seed_);
    } else {
      make_bisection_exact(*halves.graph, size / 2, side);
    }
    int at = begin;
    for (const std::vector<Vertex>& half : members_of(side, 2)) {
      for (const Vertex v : half) {
        order_[at] = members[v];
        position_[members[v]] = at++;
      }
    }
    const bool has_first = first_ >= 0 && begin == 0;
    const bool is_reversed = has_first ? position_[first_] >= size / 2 : reversal_pays(begin, end);
    if (is_reversed) reverse(begin, end);
    const int middle = is_reversed ? end - size / 2 : begin + size / 2;
    divide(begin, middle);
    divide(middle, end);
  }

  /// An edge is cut by the runs of about as many lengths as the logarithm of its own.
  bool reversal_pays(int begin, int end) const {
    double change = 0;
    for (int at = begin; at < end; ++at) {
      graph_.for_each_arc(order_[at], [&](Vertex u, Weight weight) {
        const int there = position_[u];
        if (there >= begin && there < end) return;
        const auto ratio =
            static_cast<float>(begin + end - 1 - at - there) / static_cast<float>(at - there);
        change += static_cast<double>(weight) * std::log(ratio);
      });
    }
    return change < 0;
  }

  void reverse(int begin, int end) {
    std::reverse(order_.begin() + begin, order_.begin() + end);
    for (int at = begin; at < end; ++at) position_[order_[at]] = at;
  }

  void reverse_if_better(int begin, int end) {
    if ((first_ >= 0 && begin == 0) || !reversal_pays(begin, end)) return;
    reverse(begin, end);
  }

  const Graph& graph_;
  Vertex first_;
  std::uint64_t seed_;
  std::vector<Vertex> order_;
  std::vector<int> position_;
  std::vector<Vertex> scratch_;
  std::vector<std::pair<int, int>> pieces_;
};

}  // namespace

std::vector<Vertex> bisection_order(const Graph& graph, Vertex first, std::uint64_t seed) {
  return Orderer(graph, first, seed).order();
}

}  // namespace toporank
