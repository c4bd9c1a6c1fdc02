#pragma once

#include <bit>

#include "search/partition_table.hpp"
#include "search/presets.hpp"

namespace toporank {

/// Follows the moves in a PartitionTable on the links of its window. Losses are in the table's
/// units: between two of the busiest nodes, a move loses about what it adds to the cut.
class WindowLoads {
 public:
  WindowLoads(const Surroundings& outside, const PartitionTable& table)
      : outside_(outside),
        table_(table),
        network_(outside.network),
        weight_per_pull_(table.weight_per_pull()),
        own_(table.vertex_count()),
        node_strain_(table.part_count()),
        slopes_(table.part_count()) {
    for (Vertex v = 0; v < table.vertex_count(); ++v) {
      own_[v] = {weight_per_pull_ * table.total_pull(v), outside.surplus[v]};
      for (const Surroundings::Arc& arc : outside.arcs_of(v)) own_[v].both += arc.weight;
      pulls_.push_back({table.rescaled(own_[v].both), table.rescaled(own_[v].surplus)});
    }
  }

  void take_stock() {
    network_.take_stock();
    loss_per_strain_ = 1 / (2 * network_.slope() * weight_per_pull_);
    for (int part = 0; part < table_.part_count(); ++part) update_strain(part);
  }

  /// Strain is convex, so no move of `v` between two parts loses less than the difference of this.
  float price(Vertex v, int part) const {
    const Slope& slope = slopes_[part];
    return slope.by_both * pulls_[v].both + slope.by_surplus * pulls_[v].surplus -
           slope.by_pull * static_cast<float>(table_.pull(v, part));
  }

  /// On the two nodes' own links.
  float node_loss(Vertex v, int from, int to) const {
    const LinkLoads& links = network_.links();
    const double strain = network_.of(0, links.load(from) - joining(v, from)) - node_strain_[from] +
                          network_.of(0, links.load(to) + joining(v, to)) - node_strain_[to];
    return static_cast<float>(strain * loss_per_strain_) +
           cut_share * static_cast<float>(table_.loss(v, to));
  }

  float uplink_loss(Vertex v, int from, int to) {
    LinkLoads& links = network_.links();
    links.begin_shift(from, to, own_[v]);
    from_ = from;
    to_ = to;
    // Only the two nodes matter to their own links.
    std::uint64_t near =
        has_uplinks() ? table_.near_parts(v) : std::uint64_t{1} << from | std::uint64_t{1} << to;
    for (; near != 0; near &= near - 1) {
      const int part = std::countr_zero(near);
      links.add_partner(part, static_cast<float>(weight_per_pull_ * table_.pull(v, part)));
    }
    if (!has_uplinks()) return 0;
    for (const Surroundings::Arc& arc : outside_.arcs_of(v))
      links.add_partner(arc.place, arc.weight);
    return static_cast<float>(network_.of_shift(1) * loss_per_strain_);
  }

  /// Makes the move that uplink_loss() was last asked about.
  void move() {
    network_.links().make_shift();
    update_strain(from_);
    update_strain(to_);
  }

  bool has_uplinks() const { return network_.links().set_count() > 1; }
  double badness() const { return network_.badness(); }

 private:
  static constexpr float cut_share = presets::balancing::cut_share;

  /// What a node's load grows by when `v` joins it.
  Load joining(Vertex v, int part) const {
    return own_[v] - Load{2 * weight_per_pull_ * table_.pull(v, part)};
  }

  void update_strain(int part) {
    const Load load = network_.links().load(part);
    node_strain_[part] = network_.of(0, load);
    // The derivative of a sixteenth power, where the peak grows by half of what both directions do.
    const auto slope = static_cast<float>(node_strain_[part] * 16 / 2 * loss_per_strain_ *
                                          weight_per_pull_ / std::max(load.peak(), 1e-9));
    slopes_[part] = {slope, load.surplus < 0 ? -slope : slope, 2 * slope + cut_share};
  }

  /// What a node loses for each unit that a vertex brings.
  struct Slope {
    float by_both;
    float by_surplus;
    float by_pull;
  };
  /// A Load in the table's units.
  struct Pulls {
    float both;
    float surplus;
  };

  const Surroundings& outside_;
  const PartitionTable& table_;
  Strain network_;
  double weight_per_pull_;
  double loss_per_strain_ = 0;
  std::vector<Load> own_;
  std::vector<double> node_strain_;
  std::vector<Slope> slopes_;
  std::vector<Pulls> pulls_;
  int from_ = 0;
  int to_ = 0;
};

}  // namespace toporank
