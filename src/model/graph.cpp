#include "model/graph.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "model/error.hpp"
#include "model/large_arrays.hpp"
#include "model/limits.hpp"

namespace toporank {
namespace {

bool counts(const Edge& edge) { return edge.from != edge.to && edge.weight > 0; }

}  // namespace

Graph::Graph(int vertex_count, std::span<const Edge> edges, Direction direction)
    : first_arc_(vertex_count + 1, 0) {
  const auto edge_at = [&](size_t i) { return edges[i]; };
  count_rows(edges.size(), edge_at);
  fill_rows(edges.size(), edge_at);
  complete(direction);
}

Graph Graph::from_columns(int vertex_count, EdgeColumns edges, Direction direction) {
  Graph graph;
  graph.first_arc_.resize(vertex_count + 1);
  const auto edge_at = [&](size_t i) { return Edge{edges.from[i], edges.to[i], edges.weight[i]}; };
  if (graph.count_rows(edges.from.size(), edge_at)) {
    graph.heads_ = std::move(edges.to);
    graph.weights_ = std::move(edges.weight);
  } else {
    graph.fill_rows(edges.from.size(), edge_at);
  }
  edges = EdgeColumns();
  graph.complete(direction);
  return graph;
}

/// Returns whether the edges are these rows already, one after another.
bool Graph::count_rows(size_t edge_count, const auto& edge_at) {
  if (edge_count > limits::edges)
    fail(Fault::limit, "{} edges are more than the limit of {}", edge_count, limits::edges);
  const int vertices = vertex_count();
  bool are_rows = true;
  Vertex last = 0;
  Weight total = 0;
  for (size_t i = 0; i < edge_count; ++i) {
    const Edge edge = edge_at(i);
    const auto [from, to, weight] = edge;
    if (std::min(from, to) < 0 || std::max(from, to) >= vertices)
      fail(Fault::input, "edge {}-{} is outside the {} ranks", from, to, vertices);
    if (weight < 0) fail(Fault::input, "edge {}-{} has a negative weight", from, to);
    are_rows &= counts(edge) && from >= std::exchange(last, from);
    if (!counts(edge)) continue;
    if (weight > limits::total_weight - total)
      fail(Fault::limit, "the weights add up to more than the limit of 2^62");
    total += weight;
    ++first_arc_[from + 1];
  }
  total_weight_ = total;
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  return are_rows;
}

void Graph::fill_rows(size_t edge_count, const auto& edge_at) {
  const size_t arcs = first_arc_.back();
  reserve_large(heads_, 2 * arcs);
  reserve_large(weights_, 2 * arcs);
  heads_.resize(arcs);
  weights_.resize(arcs);
  std::vector<int> next(first_arc_);
  for (size_t i = 0; i < edge_count; ++i) {
    const Edge edge = edge_at(i);
    if (!counts(edge)) continue;
    const int arc = next[edge.from]++;
    heads_[arc] = edge.to;
    weights_[arc] = edge.weight;
  }
}

void Graph::complete(Direction direction) {
  const size_t given = heads_.size();
  merge_parallel_arcs();
  if (direction == Direction::known) {
    reserve_large(sent_, std::min(2 * weights_.size(), weights_.capacity()));
    sent_.assign(weights_.begin(), weights_.end());
  }
  bool all_ascend = true;
  bool all_descend = true;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    if (degree(v) == 0) continue;
    all_ascend &= neighbours(v).front() > v;
    all_descend &= neighbours(v).back() < v;
  }
  std::vector pairing(heads_.size(), Pairing::lone);
  if (!all_ascend && !all_descend) add_up_opposite_arcs(pairing);
  add_missing_opposites(pairing, all_ascend);
  const auto is_half = [](Weight sent, Weight both) { return sent == both - sent; };
  if (std::equal(sent_.begin(), sent_.end(), weights_.begin(), is_half))
    sent_ = std::vector<Weight>();
  // Room that was never written to takes no memory, but that of the duplicates does.
  if (heads_.size() < given) {
    heads_.shrink_to_fit();
    weights_.shrink_to_fit();
  }
}

/// Also sorts each row.
void Graph::merge_parallel_arcs() {
  std::vector<std::pair<Vertex, Weight>> arcs;
  int kept = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    const auto heads = neighbours(v);
    if (kept == first_arc_[v] &&
        std::adjacent_find(heads.begin(), heads.end(), std::greater_equal()) == heads.end()) {
      kept = first_arc_[v + 1];
      continue;
    }
    arcs.clear();
    for_each_arc(v, [&](Vertex to, Weight weight) { arcs.emplace_back(to, weight); });
    std::sort(arcs.begin(), arcs.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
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
}

void Graph::add_up_opposite_arcs(std::span<Pairing> pairing) {
  // Each row is asked for its heads in ascending order, so it is walked only once.
  std::vector<int> next(first_arc_);
  for (Vertex u = 0; u < vertex_count(); ++u) {
    for (int arc = next[u], end = first_arc_[u + 1]; arc < end; ++arc) {
      const Vertex v = heads_[arc];
      if (v < u) continue;
      int back = next[v];
      const int last = first_arc_[v + 1];
      while (back < last && heads_[back] < u) ++back;
      if (back < last && heads_[back] == u) {
        weights_[arc] = weights_[back] += weights_[arc];
        pairing[arc] = pairing[back++] = Pairing::paired;
      }
      next[v] = back;
    }
  }
}

/// The rows move apart, and each gets its new arcs in a run beside its own. If all arcs ascend
/// that run goes in front, where it belongs.
void Graph::add_missing_opposites(std::span<const Pairing> pairing, bool all_ascend) {
  if (std::find(pairing.begin(), pairing.end(), Pairing::lone) == pairing.end()) return;
  std::vector<int> next(vertex_count());
  for (size_t arc = 0; arc < pairing.size(); ++arc) {
    if (pairing[arc] == Pairing::lone) ++next[heads_[arc]];
  }
  const std::vector<int> first_old = first_arc_;
  const auto old_degree = [&](Vertex v) { return first_old[v + 1] - first_old[v]; };
  std::vector<int> first_moved(vertex_count());
  for (Vertex v = 0; v < vertex_count(); ++v) {
    first_arc_[v + 1] = first_arc_[v] + old_degree(v) + next[v];
    first_moved[v] = first_arc_[v] + (all_ascend ? next[v] : 0);
    next[v] = first_arc_[v] + (all_ascend ? 0 : old_degree(v));
  }
  const auto spread = [&](auto& arcs) {
    arcs.resize(first_arc_.back());
    for (Vertex v = vertex_count(); v-- > 0 && first_moved[v] > first_old[v];) {
      const auto row = arcs.begin() + first_old[v];
      std::copy_backward(row, row + old_degree(v), arcs.begin() + first_moved[v] + old_degree(v));
    }
  };
  spread(heads_);
  spread(weights_);
  if (!sent_.empty()) spread(sent_);
  for (Vertex u = 0; u < vertex_count(); ++u) {
    for (int old = first_old[u], end = first_old[u + 1], arc = first_moved[u]; old < end;
         ++old, ++arc) {
      if (pairing[old] == Pairing::paired) continue;
      const int opposite = next[heads_[arc]]++;
      heads_[opposite] = u;
      weights_[opposite] = weights_[arc];
      if (!sent_.empty()) sent_[opposite] = 0;
    }
  }
  if (all_ascend) return;
  for (Vertex v = 0; v < vertex_count(); ++v) next[v] = first_arc_[v] + old_degree(v);
  merge_runs(next);
}

/// Sorts rows that are two ascending runs. Nothing is sent along the arcs of the second.
void Graph::merge_runs(std::span<const int> second_run) {
  std::vector<std::pair<Vertex, Weight>> second;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    const int begin = first_arc_[v];
    const int end = first_arc_[v + 1];
    int first = second_run[v];
    if (first == begin || first == end || heads_[first - 1] < heads_[first]) continue;
    for (int arc = first; arc < end; ++arc) second.emplace_back(heads_[arc], weights_[arc]);
    for (int arc = end - 1; !second.empty(); --arc) {
      if (first > begin && heads_[first - 1] > second.back().first) {
        heads_[arc] = heads_[--first];
        weights_[arc] = weights_[first];
        if (!sent_.empty()) sent_[arc] = sent_[first];
      } else {
        std::tie(heads_[arc], weights_[arc]) = second.back();
        if (!sent_.empty()) sent_[arc] = 0;
        second.pop_back();
      }
    }
  }
}

Graph Graph::heavy_part(Weight least) const {
  const size_t arcs =
      std::count_if(weights_.begin(), weights_.end(), [&](Weight each) { return each >= least; });
  Graph part;
  part.first_arc_.reserve(first_arc_.size());
  // As in induced().
  part.heads_.resize(arcs + 1);
  part.weights_.resize(arcs + 1);
  int kept = 0;
  for (Vertex v = 0; v < vertex_count(); ++v) {
    for_each_arc(v, [&](Vertex to, Weight weight) {
      part.heads_[kept] = to;
      part.weights_[kept] = weight;
      kept += weight >= least;
    });
    part.first_arc_.push_back(kept);
  }
  part.heads_.pop_back();
  part.weights_.pop_back();
  std::uint64_t twice = 0;
  for (const Weight weight : part.weights_) twice += weight;
  part.total_weight_ = static_cast<Weight>(twice / 2);
  return part;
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
