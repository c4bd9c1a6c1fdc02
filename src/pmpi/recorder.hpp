#pragma once

#include <mpi.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "core/graph.hpp"
#include "pmpi/guard.hpp"

/// Counts the bytes that this process sends to, or fetches from, each rank of MPI_COMM_WORLD.
namespace toporank::recorder {

inline std::atomic<bool> running{false};
inline bool is_on() { return running.load(std::memory_order_relaxed); }

void start();
void pause(bool paused);

/// Stops, and returns this process's counts. Throws if any were lost for lack of memory.
std::vector<Edge> stop();

/// The traffic of one successful call. It is counted at once, or for a persistent call at each
/// start of `request`. Holds the recorder's lock.
class Tally {
 public:
  Tally(guard::Handle handle, const MPI_Request* request);

  void sent(int rank, MPI_Count count, MPI_Datatype type) { add(rank, count, type, false); }
  void fetched(int rank, MPI_Count count, MPI_Datatype type) { add(rank, count, type, true); }

  int group_size() const;
  const std::vector<int>& destinations() const;

 private:
  void add(int rank, MPI_Count items, MPI_Datatype type, bool inwards);

  std::unique_lock<std::mutex> lock_;
  guard::Handle handle_;
  std::vector<Edge>* for_each_start_ = nullptr;
};

/// A count could not be kept, so the recording would be wrong.
void spoil();

/// MPI_Start may give a request a new handle.
void started(MPI_Request before, MPI_Request after);
void forget(MPI_Request request);

}  // namespace toporank::recorder
