#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

/// The time that this process spends in MPI. A precise clock would slow a short message by a tenth.
/// The coarse one moves only at the kernel's ticks, which so sample the calls without bias.
namespace toporank::mpi_time {

struct Seconds {
  double wall;
  double in_mpi;
};

void start();

/// Any thread may ask.
Seconds so_far();

inline std::int64_t coarse_nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// When the call that is going on began, or zero.
inline std::atomic<std::int64_t> entered{0};

/// Time in which several threads, or a call and one inside it, were in MPI counts once.
void add(std::int64_t from, std::int64_t to);

/// Lives as long as a call.
class Timed {
 public:
  Timed() { entered.store(began_, std::memory_order_relaxed); }
  ~Timed() {
    entered.store(0, std::memory_order_relaxed);
    if (const std::int64_t ended = coarse_nanoseconds(); ended != began_) [[unlikely]]
      add(began_, ended);
  }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  std::int64_t began_ = coarse_nanoseconds();
};

}  // namespace toporank::mpi_time
