#include "model/graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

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
  // A rank's outgoing arcs come first. From a sorted file each row is then two ascending runs.
  std::vector<int> next(first_arc_);
  for (const auto& [tail, head] :
       {std::pair(&Edge::from, &Edge::to), std::pair(&Edge::to, &Edge::from)}) {
    for (const Edge& edge : edges) {
      if (!counts(edge)) continue;
      const int arc = next[edge.*tail]++;
      heads_[arc] = edge.*head;
      weights_[arc] = edge.weight;
    }
  }
  merge_parallel_arcs();
  if (direction == Direction::known) keep_directions(edges);
}

void Graph::keep_directions(std::span<const Edge> edges) {
  sent_.resize(heads_.size());
  int arc = 0;
  for (const Edge& edge : edges) {
    if (edge.from == edge.to || edge.weight == 0) continue;
    // In a sorted file it is mostly the arc after the last one.
    const int first = first_arc_[edge.from];
    const int end = first_arc_[edge.from + 1];
    if (++arc < first || arc >= end || heads_[arc] != edge.to) {
      arc = static_cast<int>(
          std::lower_bound(heads_.begin() + first, heads_.begin() + end, edge.to) - heads_.begin());
    }
    sent_[arc] += edge.weight;
  }
  const auto is_half = [](Weight sent, Weight both) { return sent == both - sent; };
  if (std::equal(sent_.begin(), sent_.end(), weights_.begin(), is_half))
    sent_ = std::vector<Weight>();
}

void Graph::merge_parallel_arcs() {
  std::vector<std::pair<Vertex, Weight>> arcs;
  std::vector<std::pair<Vertex, Weight>> merged;
  const auto by_head = [](const auto& a, const auto& b) { return a.first < b.first; };
  int kept = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    arcs.clear();
    for_each_arc(v, [&](Vertex to, Weight weight) { arcs.emplace_back(to, weight); });
    const auto second_run = std::is_sorted_until(arcs.begin(), arcs.end(), by_head);
    if (!std::is_sorted(second_run, arcs.end(), by_head)) {
      std::sort(arcs.begin(), arcs.end(), by_head);
    } else if (second_run != arcs.end()) {
      merged.resize(arcs.size());
      std::merge(arcs.begin(), second_run, second_run, arcs.end(), merged.begin(), by_head);
      arcs.swap(merged);
    }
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
  // Each arc is written and then kept or not, which saves a branch that cannot be predicted.
  part.heads_.resize(max_arcs + 1);
  part.weights_.resize(max_arcs + 1);
  int kept = 0;
  Weight total = 0;
  for (const Vertex v : members) {
    for_each_arc(v, [&](Vertex to, Weight weight) {
      const Vertex inner = scratch[to];
      part.heads_[kept] = inner;
      part.weights_[kept] = weight;
      kept += inner >= 0;
      total += weight & -Weight{inner > scratch[v]};
    });
    part.first_arc_.push_back(kept);
  }
  part.heads_.resize(kept);
  part.weights_.resize(kept);
  part.total_weight_ = total;
  for (const Vertex v : members) scratch[v] = -1;
  return part;
}

Graph Graph::contracted(std::span<const int> group_of, int group_count) const {
  std::vector<Vertex> first_member(group_count, -1);
  std::vector<Vertex> next_member(vertex_count());
  for (Vertex v = vertex_count(); v-- > 0;)
    next_member[v] = std::exchange(first_member[group_of[v]], v);
  // The rows come out in no order. Read by columns they are the same, and ascending.
  Graph coarse;
  std::vector<Vertex> heads(heads_.size() + 1);
  std::vector<Weight> weights;
  weights.reserve(heads_.size());
  std::vector<Weight> towards(group_count);
  for (int group = 0, arcs = 0; group < group_count; ++group) {
    towards[group] = 1;
    for (Vertex v = first_member[group]; v >= 0; v = next_member[v]) {
      for_each_arc(v, [&](Vertex to, Weight weight) {
        const int other = heads[arcs] = group_of[to];
        arcs += towards[other] == 0;
        towards[other] += weight & -Weight{other != group};
      });
    }
    towards[group] = 0;
    for (int arc = coarse.first_arc_.back(); arc < arcs; ++arc)
      weights.push_back(std::exchange(towards[heads[arc]], 0));
    coarse.first_arc_.push_back(arcs);
  }
  coarse.heads_.resize(weights.size());
  coarse.weights_.resize(weights.size());
  std::vector<int> next(coarse.first_arc_);
  for (int group = 0; group < group_count; ++group) {
    for (int arc = coarse.first_arc_[group]; arc < coarse.first_arc_[group + 1]; ++arc) {
      coarse.heads_[next[heads[arc]]] = group;
      coarse.weights_[next[heads[arc]]++] = weights[arc];
      coarse.total_weight_ += weights[arc] & -Weight{group < heads[arc]};
    }
  }
  return coarse;
}

void Graph::pad(int vertex_count) {
  const int arcs = first_arc_.back();
  first_arc_.resize(vertex_count + 1, arcs);
}

}  // namespace toporank
