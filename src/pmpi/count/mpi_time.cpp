#include "count/mpi_time.hpp"

#include <algorithm>
#include <mutex>

#include "model/random.hpp"

namespace toporank::mpi_time {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::mutex mutex;
Clock::time_point started;
Clock::time_point last_sample;
Clock::duration due{};  ///< Since the start.
Clock::duration in_mpi{};
std::uint64_t samples = 0;

}  // namespace

void start() { started = last_sample = Clock::now(); }

Clock::time_point sample(int ranks_per_cpu) {
  const std::lock_guard lock(mutex);
  const Clock::time_point now = Clock::now();
  if (is_in_mpi.load(std::memory_order_relaxed)) in_mpi += now - last_sample;
  last_sample = now;
  // Fewer samples still would say too little of a short run.
  const int thinning = std::clamp(ranks_per_cpu, 1, 4);
  // All ranks follow one schedule, and so are disturbed at the same time. It is irregular, so that
  // it cannot fall in step with the program.
  while (started + due <= now) {
    // Each sample takes a CPU from the program for some tens of microseconds.
    const auto interval =
        thinning * std::max(due / 500, std::clamp<Clock::duration>(due / 25, 4ms, 40ms));
    due += interval / 2 + interval * static_cast<int>(mix(++samples) % 64) / 64;
  }
  return started + due;
}

Seconds so_far() {
  const std::lock_guard lock(mutex);
  const std::chrono::duration<double> wall = Clock::now() - started;
  const double share = static_cast<double>(in_mpi.count()) /
                       static_cast<double>((last_sample - started).count() + 1);
  return {wall.count(), share * wall.count()};
}

}  // namespace toporank::mpi_time
