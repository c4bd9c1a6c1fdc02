#pragma once

#include <vector>

#include "hardware/node_hardware.hpp"

namespace toporank {

/// What the ranks of one node need.
struct SlotNeeds {
  std::vector<int> widths;  ///< The cores of each; zeros if they are to share out what there is.
  int gpus_per_rank = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the zero that it sees is the compiler's own.
  auto operator<=>(const SlotNeeds&) const = default;
};

/// A slot for each rank, spread evenly over the node, and each inside the smallest object that can
/// hold it. With GPUs, slots are in the order of their GPUs and next to them. Throws if the ranks
/// do not fit.
std::vector<Binding> slots_on(const NodeHardware& node, const SlotNeeds& needs);

}  // namespace toporank
