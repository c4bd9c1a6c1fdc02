#pragma once

#include "model/switch_layouts.hpp"
#include "model/traffic.hpp"

namespace toporank {

struct LeafLoad {
  Leaves leaves;
  double peak = 0;  ///< Of the busiest switch's uplinks.
};

/// The loads under all leaves that a machine of unknown switches may have, always in one order: of
/// each size up to half of its nodes, and beginning anywhere. Those are thousands, so it slides a
/// switch along the nodes, which gives what a LinkLoads of each would.
std::vector<LeafLoad> survey_leaves(const Machine& machine, const Traffic& traffic,
                                    std::span<const int> node_of);

}  // namespace toporank
