#pragma once

#include <atomic>
#include <chrono>

/// The time that this process spends in MPI. Reading even the coarsest clock would slow a short
/// message by a twentieth, so a call only sets a flag, which the monitor's thread samples.
namespace toporank::mpi_time {

struct Seconds {
  double wall;
  double in_mpi;
};

void start();

/// Returns when to call it next. The longer the run, and the more ranks share each CPU, the more
/// seldom that is.
std::chrono::steady_clock::time_point sample(int ranks_per_cpu);

Seconds so_far();

inline std::atomic<bool> is_in_mpi{false};

/// Lives as long as a call.
struct Timed {
  Timed() { is_in_mpi.store(true, std::memory_order_relaxed); }
  ~Timed() { is_in_mpi.store(false, std::memory_order_relaxed); }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
};

}  // namespace toporank::mpi_time
