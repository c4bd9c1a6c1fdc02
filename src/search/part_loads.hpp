#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "search/partition_table.hpp"

namespace toporank {

/// The sixteenth power of a load's share of the peak, a sum of which the busiest links dominate.
inline float strain_of(float share) {
  float power = std::min(share, 16.0F);
  for (int squaring = 0; squaring < 4; ++squaring) power *= power;
  return power;
}

/// The weight that leaves each part of a PartitionTable, and the strain of that.
class PartLoads {
 public:
  PartLoads(const PartitionProblem& problem, const PartitionTable& table)
      : table_(table),
        degree_(table.vertex_count()),
        load_(table.part_count()),
        strain_(table.part_count()) {
    for (Vertex v = 0; v < table.vertex_count(); ++v) {
      degree_[v] = static_cast<float>(table.total_pull(v));
      for (const Surroundings::Arc& arc : problem.outside.arcs_of(v))
        degree_[v] += table.rescaled(static_cast<double>(arc.weight));
    }
    recount();
  }

  /// Also measures strain against the peak that there now is.
  void recount() {
    std::fill(load_.begin(), load_.end(), 0.0F);
    for (Vertex v = 0; v < table_.vertex_count(); ++v)
      load_[table_.parts()[v]] +=
          degree_[v] - static_cast<float>(table_.pull(v, table_.parts()[v]));
    reference_ = std::max(1.0F, peak());
    per_reference_ = 1 / reference_;
    for (size_t part = 0; part < load_.size(); ++part) strain_[part] = strain(load_[part]);
  }

  float peak() const { return *std::max_element(load_.begin(), load_.end()); }
  float total_strain() const { return std::accumulate(strain_.begin(), strain_.end(), 0.0F); }
  float degree(Vertex v) const { return degree_[v]; }

  /// What moving `v` would add to the strain. Between two of the busiest parts that is about what
  /// it adds to the cut.
  float loss(Vertex v, int from, int to) const {
    return strain(load_[from] - joining(v, from)) - strain_[from] +
           strain(load_[to] + joining(v, to)) - strain_[to] +
           cut_share * static_cast<float>(table_.loss(v, to));
  }

  void move(Vertex v, int from, int to) {
    strain_[from] = strain(load_[from] -= joining(v, from));
    strain_[to] = strain(load_[to] += joining(v, to));
  }

 private:
  /// Parts that are far from the busiest would otherwise melt, and load the uplinks.
  static constexpr float cut_share = 0.15F;

  /// What a part's load grows by when `v` joins it.
  float joining(Vertex v, int part) const {
    return degree_[v] - 2 * static_cast<float>(table_.pull(v, part));
  }

  float strain(float load) const { return strain_of(load * per_reference_) * reference_ / 32; }

  const PartitionTable& table_;
  std::vector<float> degree_;
  std::vector<float> load_;
  std::vector<float> strain_;
  float reference_ = 1;
  float per_reference_ = 1;
};

}  // namespace toporank
