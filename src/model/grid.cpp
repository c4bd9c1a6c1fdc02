#include "model/grid.hpp"

#include <cmath>
#include <map>

#include "model/distances.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"

namespace toporank {
namespace {

void check_stencil_size(double offsets) {
  if (offsets > limits::stencil_offsets) {
    fail(Fault::limit, "the stencil has more offsets than the limit of {}",
         limits::stencil_offsets);
  }
}

std::vector<Weight> axis_weights(int dimensions, int radius, std::span<const Weight> weights) {
  if (dimensions < 0 || dimensions > limits::grid_dimensions) {
    fail(Fault::usage, "a grid has up to {} dimensions, not {}", limits::grid_dimensions,
         dimensions);
  }
  if (radius < 1) fail(Fault::usage, "a stencil's radius is at least 1, not {}", radius);
  if (!weights.empty() && std::ssize(weights) != dimensions) {
    fail(Fault::usage, "{} weights were given for {} dimensions", weights.size(), dimensions);
  }
  std::vector<Weight> result(weights.begin(), weights.end());
  result.resize(dimensions, 1);
  for (const Weight weight : result) {
    if (weight < 0) fail(Fault::usage, "a stencil has the negative weight {}", weight);
  }
  return result;
}

void add_axis(Stencil& stencil, int dimensions, int axis, int reach, Weight weight) {
  check_stencil_size(static_cast<double>(stencil.size()) + 2.0 * reach);
  for (int step = -reach; step <= reach; ++step) {
    if (step == 0) continue;
    stencil.push_back({std::vector<int>(dimensions, 0), weight});
    stencil.back().step[axis] = step;
  }
}

}  // namespace

Stencil star_stencil(int dimensions, int radius, std::span<const Weight> weights) {
  const std::vector<Weight> weight = axis_weights(dimensions, radius, weights);
  Stencil stencil;
  for (int d = 0; d < dimensions; ++d) add_axis(stencil, dimensions, d, radius, weight[d]);
  return stencil;
}

Stencil box_stencil(int dimensions, int radius, std::span<const Weight> weights) {
  const std::vector<Weight> weight = axis_weights(dimensions, radius, weights);
  check_stencil_size(std::pow(2.0 * radius + 1, dimensions));
  Stencil stencil;
  std::vector<int> step(dimensions, -radius);
  for (int carry = 0; carry < dimensions;) {
    Weight lightest = -1;
    for (int d = 0; d < dimensions; ++d) {
      if (step[d] != 0 && (lightest < 0 || weight[d] < lightest)) lightest = weight[d];
    }
    if (lightest >= 0) stencil.push_back({step, lightest});
    for (carry = 0; carry < dimensions && ++step[carry] > radius; ++carry) step[carry] = -radius;
  }
  return stencil;
}

Stencil block_stencil(std::span<const int> extents, int halo, bool diagonals) {
  const int dimensions = static_cast<int>(extents.size());
  // A halo that is deeper than a block reaches further ones.
  const int radius = 1 + (halo - 1) / *std::min_element(extents.begin(), extents.end());
  Stencil stencil = diagonals ? box_stencil(dimensions, radius) : star_stencil(dimensions, radius);
  for (Offset& offset : stencil) {
    Cost cells = 1;
    for (int d = 0; d < dimensions; ++d) {
      const std::int64_t depth = halo - std::int64_t{std::abs(offset.step[d]) - 1} * extents[d];
      cells *= std::clamp<std::int64_t>(depth, 0, extents[d]);
      if (cells > limits::total_weight)
        fail(Fault::limit, "a face of the block has over 2^62 cells");
    }
    offset.weight = static_cast<Weight>(cells);
  }
  std::erase_if(stencil, [](const Offset& offset) { return offset.weight == 0; });
  return stencil;
}

Stencil lines_stencil(std::span<const int> sides, std::span<const Weight> weights) {
  const int dimensions = static_cast<int>(sides.size());
  const std::vector<Weight> weight = axis_weights(dimensions, 1, weights);
  const int cells =
      Grid({sides.begin(), sides.end()}, std::vector<bool>(dimensions), {}).cell_count();
  Stencil stencil;
  for (int d = 0; d < dimensions; ++d) {
    const Cost share = Cost{weight[d]} * (cells / sides[d]);
    add_axis(stencil, dimensions, d, sides[d] - 1,
             static_cast<Weight>(std::min<Cost>(share, limits::total_weight)));
  }
  return stencil;
}

Grid::Grid(std::vector<int> sides, std::vector<bool> periodic, const Stencil& stencil)
    : sides_(std::move(sides)), periodic_(std::move(periodic)) {
  if (dimensions() > limits::grid_dimensions) {
    fail(Fault::limit, "the grid has more dimensions than the limit of {}",
         limits::grid_dimensions);
  }
  for (const int side : sides_) {
    if (side < 1) fail(Fault::usage, "a grid's side is at least 1, not {}", side);
    if (side > limits::ranks / cell_count_) {
      fail(Fault::limit, "the grid has more ranks than the limit of {}", limits::ranks);
    }
    cell_count_ *= side;
  }
  check_stencil_size(static_cast<double>(stencil.size()));
  std::map<std::vector<int>, Weight> merged;
  Cost total = 0;
  for (const Offset& offset : stencil) {
    if (offset.step.size() != sides_.size()) {
      fail(Fault::usage, "the stencil has {} dimensions and the grid has {}", offset.step.size(),
           sides_.size());
    }
    if (offset.weight < 0)
      fail(Fault::usage, "a stencil has the negative weight {}", offset.weight);
    const Offset form{std::max(shortest_form(offset.step, 1), shortest_form(offset.step, -1)), 0};
    const bool moves = std::any_of(form.step.begin(), form.step.end(), [](int s) { return s; });
    if (!moves || offset.weight == 0 || edge_count(form) == 0) continue;
    total += Cost{offset.weight} * edge_count(form);
    if (total > limits::total_weight) {
      fail(Fault::limit, "the weights add up to more than the limit of 2^62");
    }
    merged[form.step] += offset.weight;
  }
  total_weight_ = static_cast<Weight>(total);
  for (const auto& [step, weight] : merged) stencil_.push_back({step, weight});
}

std::vector<int> Grid::shortest_form(const std::vector<int>& step, int sign) const {
  std::vector<int> form(step.size());
  for (int d = 0; d < dimensions(); ++d) {
    const int side = sides_[d];
    const int wrapped = (sign * (step[d] % side) + side) % side;
    const int around = wrapped > side / 2 ? wrapped - side : wrapped;
    form[d] = periodic_[d] ? around : sign * std::clamp(step[d], -side, side);
  }
  return form;
}

std::int64_t Grid::edge_count(const Offset& offset) const {
  std::int64_t count = 1;
  for (int d = 0; d < dimensions(); ++d) {
    count *= periodic_[d] ? sides_[d] : sides_[d] - std::abs(offset.step[d]);
  }
  return count;
}

std::int64_t Grid::edge_count() const {
  std::int64_t count = 0;
  for (const Offset& offset : stencil_) count += edge_count(offset);
  return count;
}

Graph Grid::contracted(std::span<const int> group_of, int group_count) const {
  std::vector<Edge> edges;
  std::vector<size_t> latest(group_count);  // One past the last edge from each group.
  for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (group_of[u] == group_of[v]) return;
    size_t& last = latest[group_of[u]];
    if (last == 0 || edges[last - 1].to != group_of[v]) {
      edges.push_back({group_of[u], group_of[v], 0});
      last = edges.size();
    }
    edges[last - 1].weight += weight;
  });
  return {group_count, edges};
}

Graph Grid::graph() const {
  if (edge_count() > limits::edges) {
    fail(Fault::limit, "the grid has more edges than the limit of {}", limits::edges);
  }
  std::vector<Edge> edges;
  edges.reserve(edge_count());
  for_each_edge([&](Vertex u, Vertex v, Weight weight) { edges.push_back({u, v, weight}); });
  return {cell_count_, edges};
}

std::vector<int> divisors(int n) {
  std::vector<int> found;
  for (int d = 1; d <= n / d; ++d) {
    if (n % d != 0) continue;
    found.push_back(d);
    if (d != n / d) found.push_back(n / d);
  }
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace toporank
