#pragma once

#include <optional>
#include <vector>

#include "model/traffic.hpp"
#include "runtime/agreement.hpp"

namespace toporank {

/// One rank's arguments to a topology constructor.
class ConstructorArgs {
 public:
  virtual ~ConstructorArgs() = default;

  /// Throws if this rank's arguments are wrong; else returns what must match on all ranks.
  virtual Claim examine(int comm_size) = 0;

  /// Mends a difference between ranks that would hang MPI's own constructor. It cannot fail.
  virtual void reconcile(const Agreement& /*agreement*/) {}

  /// The first so many ranks are members.
  virtual int member_count(int comm_size) const { return comm_size; }

  /// The edges that the root needs from this rank.
  virtual std::vector<Edge> edges_of(int /*rank*/) const { return {}; }

  /// On the root, given those of all ranks.
  virtual Traffic traffic_from(int comm_size, std::span<const Edge> edges) const {
    return Traffic(Graph(comm_size, edges, Direction::known));
  }

  /// On all ranks. Gives what this rank declared to the process that now plays its role, and takes
  /// over what was declared for its own.
  virtual void hand_over(const Channel& /*channel*/, LocalWork& /*work*/, int /*to*/,
                         int /*from*/) {}

  /// Calls MPI's constructor with reorder=0: with the role's arguments, or with the caller's own.
  virtual int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const = 0;
};

}  // namespace toporank
