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

  /// Collective. Mends a difference between ranks that would hang MPI's own constructor.
  virtual void reconcile(const Channel& /*channel*/) {}

  /// The first so many ranks are members.
  virtual int member_count(int comm_size) const { return comm_size; }

  /// How many edges this rank would have the root store.
  virtual std::int64_t edges_to_gather() const { return 0; }

  /// Collective. The traffic, on the root.
  virtual std::optional<Traffic> gather(const Channel& channel) const = 0;

  /// Collective. Gives what this rank declared to the process that now plays its role, and takes
  /// over what was declared for its own.
  virtual void hand_over(const Channel& /*channel*/, int /*to*/, int /*from*/) {}

  /// Calls MPI's constructor with reorder=0: with the role's arguments, or with the caller's own.
  virtual int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const = 0;
};

}  // namespace toporank
