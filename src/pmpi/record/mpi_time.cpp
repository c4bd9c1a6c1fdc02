#include "pmpi/record/mpi_time.hpp"

#include <algorithm>
#include <chrono>

namespace toporank::mpi_time {
namespace {

std::chrono::steady_clock::time_point started;
std::atomic<std::int64_t> counted_until{0};
std::atomic<std::int64_t> total{0};

}  // namespace

void start() {
  started = std::chrono::steady_clock::now();
  counted_until = coarse_nanoseconds();
  total = 0;
}

void add(std::int64_t from, std::int64_t to) {
  total += std::max<std::int64_t>(0, to - std::max(from, counted_until.exchange(to)));
}

Seconds so_far() {
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;
  std::int64_t in_mpi = total;
  if (const std::int64_t since = entered; since != 0)
    in_mpi += std::max<std::int64_t>(
        0, coarse_nanoseconds() - std::max<std::int64_t>(since, counted_until));
  return {wall.count(), std::min(wall.count(), 1e-9 * static_cast<double>(in_mpi))};
}

}  // namespace toporank::mpi_time
