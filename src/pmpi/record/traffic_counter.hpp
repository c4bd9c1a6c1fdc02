#pragma once

#include <mpi.h>

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "pmpi/record/peers.hpp"

/// Counts the bytes between this process and each rank of MPI_COMM_WORLD, as the program sees it.
namespace toporank::traffic_counter {

/// This process's share of the job's traffic.
struct Counts {
  std::vector<Edge> sent;
  std::vector<Edge> fetched;  ///< By one-sided calls, so these lead to this process.
  std::vector<Edge> estimated;
  std::vector<Edge> declared;
};

void start();

/// Throws if any counts were lost for lack of memory.
Counts stop();

/// Notes the edges of a new graph communicator, which stand in if the job sends nothing.
void declare_graph(MPI_Comm graph);

int control(int (*next)(int), int level);
int start_one(int (*next)(MPI_Request*), MPI_Request* request);
int start_all(int (*next)(int, MPI_Request*), int count, MPI_Request* requests);
int free_request(int (*next)(MPI_Request*), MPI_Request* request);

/// What each start of a persistent request adds to a counter.
struct Increment {
  std::atomic<Weight>* counter;
  Weight bytes;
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
      counter.fetch_add(increment.bytes, std::memory_order_relaxed);
    } else {
      counter.store(counter.load(std::memory_order_relaxed) + increment.bytes,
                    std::memory_order_relaxed);
    }
  }

  std::unique_lock<std::mutex> lock() {
    return is_threaded ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
  }

  std::mutex mutex;
  Links links;
  std::unordered_map<MPI_Request, std::vector<Increment>> persistent;
};

}  // namespace toporank::traffic_counter
