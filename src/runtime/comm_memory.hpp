#pragma once

#include <memory>
#include <optional>

#include "model/binding.hpp"
#include "runtime/channel.hpp"
#include "runtime/decision.hpp"

namespace toporank {

/// What one reorder leaves for the next on the same communicator. It is an attribute of that, and
/// so is freed with it.
struct CommMemory {
  OwnedComm private_comm;
  GatherSpace gather_space;
  Bytes broadcast_space;
  std::vector<int> cpus;             ///< This rank's, when it was located.
  RankLayout layout;                 ///< On the root.
  std::optional<Decision> decision;  ///< The last one.
  OwnedComm ordered;                 ///< In its order, once that has been needed.
  std::uint64_t question = 0;        ///< A digest of this rank's part in what it decided.

  /// Null if there is none.
  static CommMemory* of(MPI_Comm comm);

  /// Takes the place of an earlier one.
  static CommMemory& attach(MPI_Comm comm, std::unique_ptr<CommMemory> memory);
};

}  // namespace toporank
