#pragma once

#include <mpi.h>

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "pmpi/record/peers.hpp"

/// Counts the traffic between this process and each rank of the world, as the program sees it.
namespace toporank::traffic_counter {

/// This process's share of the run.
struct Share {
  RunCounts counts;           ///< With the flows from this process, and its heaviest groups first.
  std::vector<Flow> fetched;  ///< By one-sided calls, so these lead to this process.
  std::vector<Flow> declared;
};

/// `may_be_threaded` is for MPI_THREAD_MULTIPLE.
void start(MPI_Comm world, CollectiveStyle style, bool may_be_threaded);

/// The monitor's thread may ask: it makes no MPI call. Throws if counts were lost for lack of
/// memory.
Share share_so_far();

void stop();

/// Notes the edges of a new graph communicator, which stand in if the job sends nothing.
void declare_graph(MPI_Comm graph);

int control(int (*next)(int), int level);
int split_by_type(decltype(&PMPI_Comm_split_type) next, MPI_Comm comm, int type, int key,
                  MPI_Info info, MPI_Comm* result);
int start_one(int (*next)(MPI_Request*), MPI_Request* request);
int start_all(int (*next)(int, MPI_Request*), int count, MPI_Request* requests);
int free_request(int (*next)(MPI_Request*), MPI_Request* request);

/// What each start of a persistent request adds to a counter.
struct Increment {
  std::atomic<Weight>* counter;
  Weight amount;
};

/// What the threads of a process share. Only this folder uses it.
struct Ledger {
  static inline std::atomic<bool> is_on{false};
  static inline std::atomic<bool> is_paused{false};
  static inline std::atomic<bool> is_spoilt{false};
  /// Below MPI_THREAD_MULTIPLE the program keeps its calls apart already.
  static inline bool is_threaded = true;

  /// Never destroyed, since a program may call MPI_Finalize while it exits.
  static Ledger& instance();

  static void add(Increment increment) {
    std::atomic<Weight>& counter = *increment.counter;
    if (is_paused.load(std::memory_order_relaxed)) return;
    if (is_threaded) {
      counter.fetch_add(increment.amount, std::memory_order_relaxed);
    } else {
      counter.store(counter.load(std::memory_order_relaxed) + increment.amount,
                    std::memory_order_relaxed);
    }
  }

  /// For the counters, which the thread that takes snapshots reads too.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex); }

  std::unique_lock<std::mutex> lock_requests() {
    return is_threaded ? lock() : std::unique_lock<std::mutex>();
  }

  std::mutex mutex;
  int rank = 0;
  CollectiveStyle style{};
  Counters counters;
  std::unordered_map<MPI_Request, std::vector<Increment>> persistent;
};

}  // namespace toporank::traffic_counter
