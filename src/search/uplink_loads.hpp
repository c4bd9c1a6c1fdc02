#pragma once

#include <array>
#include <vector>

#include "search/part_loads.hpp"

namespace toporank {

/// The loads of the uplinks above the parts of a PartitionTable. Several layouts are kept side by
/// side, as lanes of arrays that the compiler turns into vector code.
class UplinkLoads {
 public:
  static constexpr int max_layouts = 8;

  UplinkLoads(const PartitionProblem& problem, const PartitionTable& table, const PartLoads& parts);

  /// Measures each layout's strain against its peak, and presses harder on one that stays slower.
  void take_stock();

  /// What moving `v` would add to the strain, in the units of PartLoads.
  float loss(Vertex v, int from, int to);

  /// Makes the move that loss() was last asked about.
  void move(int from, int to);

  /// The logarithm of the exchange's time, and far more if that is longer than at launch.
  float badness() const;

 private:
  template <class T>
  using Lanes = std::array<T, max_layouts>;

  /// The load that the exchange waits for, which is at least the busiest part's equal.
  float peak(int lane, float busiest_part) const;

  const Surroundings& outside_;
  const PartitionTable& table_;
  const PartLoads& parts_;
  std::vector<Lanes<int>> uplink_;  ///< For each part, the indices of its switches' loads.
  std::vector<float> load_{0};      ///< The first is for the lanes that are not in use.
  std::vector<int> first_uplink_{1};
  Lanes<float> elsewhere_{};  ///< The peak that is out of this problem's reach.
  Lanes<float> pressure_{};
  Lanes<float> scale_{};
  Lanes<float> weight_{};
  Lanes<float> left_{};
  Lanes<float> entered_{};
};

}  // namespace toporank
