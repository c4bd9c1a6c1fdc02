#include "model/graph.hpp"

#include <algorithm>
#include <numeric>

#include "model/error.hpp"
#include "model/limits.hpp"

namespace toporank {

Graph::Graph(int vertex_count, std::span<const Edge> edges, Direction direction)
    : first_arc_(vertex_count + 1, 0) {
  if (std::ssize(edges) > limits::edges) {
    fail(Fault::limit, "{} edges are more than the limit of {}", edges.size(), limits::edges);
  }
  const auto counts = [](const Edge& edge) { return edge.from != edge.to && edge.weight > 0; };
  for (const Edge& edge : edges) {
    if (std::min(edge.from, edge.to) < 0 || std::max(edge.from, edge.to) >= vertex_count) {
      fail(Fault::input, "edge {}-{} is outside the {} ranks", edge.from, edge.to, vertex_count);
    }
    if (edge.weight < 0) fail(Fault::input, "edge {}-{} has a negative weight", edge.from, edge.to);
    if (!counts(edge)) continue;
    if (edge.weight > limits::total_weight - total_weight_) {
      fail(Fault::limit, "the weights add up to more than the limit of 2^62");
    }
    total_weight_ += edge.weight;
    ++first_arc_[edge.from + 1];
    ++first_arc_[edge.to + 1];
  }
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  heads_.resize(first_arc_.back());
  weights_.resize(first_arc_.back());
  std::vector<int> next(first_arc_);
  for (const Edge& edge : edges) {
    if (!counts(edge)) continue;
    const int forward = next[edge.from]++;
    const int backward = next[edge.to]++;
    heads_[forward] = edge.to;
    heads_[backward] = edge.from;
    weights_[forward] = weights_[backward] = edge.weight;
  }
  merge_parallel_arcs();
  if (direction == Direction::known) keep_directions(edges);
}

void Graph::keep_directions(std::span<const Edge> edges) {
  sent_.resize(heads_.size());
  for (const Edge& edge : edges) {
    if (edge.from == edge.to || edge.weight == 0) continue;
    const auto heads = neighbours(edge.from);
    sent_[&*std::lower_bound(heads.begin(), heads.end(), edge.to) - heads_.data()] += edge.weight;
  }
  const auto is_half = [](Weight sent, Weight both) { return sent == both - sent; };
  if (std::equal(sent_.begin(), sent_.end(), weights_.begin(), is_half))
    sent_ = std::vector<Weight>();
}

void Graph::merge_parallel_arcs() {
  std::vector<std::pair<Vertex, Weight>> arcs;
  int kept = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    arcs.clear();
    for_each_arc(v, [&](Vertex to, Weight weight) { arcs.emplace_back(to, weight); });
    if (!std::is_sorted(arcs.begin(), arcs.end())) std::sort(arcs.begin(), arcs.end());
    first_arc_[v] = kept;
    for (const auto& [to, weight] : arcs) {
      if (kept > first_arc_[v] && heads_[kept - 1] == to) {
        weights_[kept - 1] += weight;
      } else {
        heads_[kept] = to;
        weights_[kept++] = weight;
      }
    }
  }
  first_arc_.back() = kept;
  heads_.resize(kept);
  weights_.resize(kept);
  heads_.shrink_to_fit();
  weights_.shrink_to_fit();
}

Graph Graph::induced(std::span<const Vertex> members, std::vector<Vertex>& scratch) const {
  size_t max_arcs = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    scratch[members[i]] = static_cast<Vertex>(i);
    max_arcs += std::min<size_t>(degree(members[i]), members.size());
  }
  Graph part;
  part.first_arc_.reserve(members.size() + 1);
  part.heads_.reserve(max_arcs);
  part.weights_.reserve(max_arcs);
  for (const Vertex v : members) {
    for_each_arc(v, [&](Vertex to, Weight weight) {
      if (scratch[to] < 0) return;
      part.heads_.push_back(scratch[to]);
      part.weights_.push_back(weight);
      if (v < to) part.total_weight_ += weight;
    });
    part.first_arc_.push_back(static_cast<int>(part.heads_.size()));
  }
  for (const Vertex v : members) scratch[v] = -1;
  return part;
}

void Graph::pad(int vertex_count) {
  const int arcs = first_arc_.back();
  first_arc_.resize(vertex_count + 1, arcs);
}

}  // namespace toporank
