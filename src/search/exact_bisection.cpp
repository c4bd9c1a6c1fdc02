#include "search/exact_bisection.hpp"

#include <algorithm>
#include <array>

#include "search/presets.hpp"

namespace toporank {
namespace {

using namespace presets::bisection;

class Bisection {
 public:
  Bisection(const Graph& graph, int left_size, Partition& side, std::span<const int> widths)
      : graph_(graph),
        widths_(widths),
        slack_(widths.empty() ? 0 : *std::max_element(widths.begin(), widths.end()) / 2),
        side_(side),
        gain_(side.size()),
        moved_(side.size()),
        excess_(-left_size) {
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      excess_ += side[v] == 0 ? width(v) : 0;
      graph.for_each_arc(v, [&](Vertex u, Weight w) { gain_[v] += side[u] != side[v] ? w : -w; });
    }
  }

  /// Leaves the best exact state that it met, and returns whether that is a new one.
  bool pass() {
    fill_queues();
    const size_t patience = std::clamp<size_t>(side_.size() / 8, min_patience, max_patience);
    std::vector<Vertex> moves;
    Weight gained = 0;
    Weight best = 0;
    size_t keep = 0;
    bool met_exact = is_exact();
    while (!met_exact || moves.size() < keep + patience) {
      const Vertex v = next_move();
      if (v < 0) break;
      gained += gain_[v];
      moved_[v] = 1;
      moves.push_back(v);
      flip(v);
      for (const Vertex u : graph_.neighbours(v)) enqueue(u);
      if (is_exact() && (!met_exact || gained > best)) {
        met_exact = true;
        best = gained;
        keep = moves.size();
      }
    }
    for (; moves.size() > keep; moves.pop_back()) flip(moves.back());
    return keep > 0;
  }

 private:
  /// Of equal gains the newest comes first, so that a pass follows up the move it has just made.
  struct Entry {
    Weight gain;
    int age;
    Vertex vertex;
    bool operator<(const Entry& other) const {
      return gain != other.gain ? gain < other.gain : age < other.age;
    }
  };

  int width(Vertex v) const { return widths_.empty() ? 1 : widths_[v]; }
  bool is_exact() const { return std::abs(excess_) <= slack_; }

  void fill_queues() {
    std::fill(moved_.begin(), moved_.end(), 0);
    clock_ = 0;
    for (auto& queue : queues_) queue.clear();
    for (Vertex v = 0; v < graph_.vertex_count(); ++v) {
      queues_[side_[v]].push_back({gain_[v], clock_++, v});
    }
    for (auto& queue : queues_) std::make_heap(queue.begin(), queue.end());
  }

  void enqueue(Vertex v) {
    if (moved_[v]) return;
    auto& queue = queues_[side_[v]];
    queue.push_back({gain_[v], clock_++, v});
    std::push_heap(queue.begin(), queue.end());
  }

  Vertex best_of(int side) {
    auto& queue = queues_[side];
    for (; !queue.empty(); queue.pop_back()) {
      const Entry& top = queue.front();
      if (!moved_[top.vertex] && top.gain == gain_[top.vertex]) return top.vertex;
      std::pop_heap(queue.begin(), queue.end());
    }
    return -1;
  }

  Vertex next_move() {
    if (!is_exact()) return best_of(excess_ > 0 ? 0 : 1);
    const Vertex left = best_of(0);
    const Vertex right = best_of(1);
    if (left < 0 || right < 0) return -1;
    return gain_[left] >= gain_[right] ? left : right;
  }

  void flip(Vertex v) {
    side_[v] ^= 1;
    excess_ += side_[v] == 0 ? width(v) : -width(v);
    gain_[v] = -gain_[v];
    graph_.for_each_arc(v, [&](Vertex u, Weight w) {
      const Weight change = side_[u] != side_[v] ? w : -w;
      gain_[u] = gain_[u] + change + change;  // Twice a weight alone could overflow.
    });
  }

  const Graph& graph_;
  std::span<const int> widths_;
  int slack_;
  Partition& side_;
  std::vector<Weight> gain_;
  std::vector<char> moved_;
  std::array<std::vector<Entry>, 2> queues_;
  int excess_;
  int clock_ = 0;
};

}  // namespace

void make_bisection_exact(const Graph& graph, int left_size, Partition& side,
                          std::span<const int> widths) {
  Bisection bisection(graph, left_size, side, widths);
  for (int pass = 0; pass < max_passes && bisection.pass(); ++pass) {
  }
}

}  // namespace toporank
