#pragma once

#include <mpi.h>

#include <unordered_map>
#include <vector>

#include "pmpi/guard.hpp"

namespace toporank::recorder {

/// Who the ranks of a communicator or window are. It translates only those that it is asked about,
/// so its memory grows with the peers and not with the job.
class Peers {
 public:
  /// Kept in an attribute of the handle. The caller holds the recorder's lock.
  static Peers& of(guard::Handle handle);

  ~Peers();
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;

  /// Negative for MPI_PROC_NULL and for a process outside MPI_COMM_WORLD.
  int world_rank(int rank);

  /// The size of the group that is sent to.
  int size() const { return size_; }

  /// Where the blocks of a neighbourhood collective go, in order.
  const std::vector<int>& destinations() const { return destinations_; }

 private:
  explicit Peers(guard::Handle handle);

  MPI_Group group_ = MPI_GROUP_NULL;
  int size_ = 0;
  std::vector<int> destinations_;
  std::unordered_map<int, int> world_rank_;
};

}  // namespace toporank::recorder
