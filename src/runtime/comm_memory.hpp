#pragma once

#include <optional>

#include "model/binding.hpp"
#include "runtime/comm_attribute.hpp"
#include "runtime/report.hpp"

namespace toporank {

/// What one reorder leaves for the next on the same communicator.
struct CommMemory : CommAttribute<CommMemory> {
  OwnedComm private_comm;
  GatherSpace gather_space;
  Bytes broadcast_space;
  std::vector<int> cpus;            ///< This rank's, when it was located.
  RankLayout layout;                ///< On the root.
  std::optional<Report> report;     ///< The last one.
  OwnedComm ordered;                ///< In its order, once that has been needed.
  std::uint64_t inputs_digest = 0;  ///< A digest of this rank's part in what it decided.
};

}  // namespace toporank
