#include "count/monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "count/mpi_time.hpp"
#include "count/traffic_counter.hpp"
#include "runs/stored_run.hpp"

namespace toporank::monitor {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Each is taken this much further into the run than the last, so a run of any length takes a few
/// dozen, and the one before the last still has more than half of it.
constexpr double growth = 1.4;

/// Never destroyed, since a program may exit without MPI_Finalize.
std::jthread* thread = nullptr;
Clock::time_point first_is_written;

void take(SnapshotSlots& slots, int nth) try {
  slots.write({nth, traffic_counter::share_so_far().counts});
} catch (const std::exception&) {
  // The one before is still there.
}

void watch(const std::stop_token& stop, std::unique_ptr<SnapshotSlots> slots,
           Clock::time_point began, Clock::duration age, int ranks_per_cpu) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any woken;
  int nth = 0;
  Clock::time_point snapshot_due = !slots ? Clock::time_point::max() : began + age;
  while (!woken.wait_until(lock, stop, std::min(mpi_time::sample(ranks_per_cpu), snapshot_due),
                           [&] { return stop.stop_requested(); })) {
    if (Clock::now() < snapshot_due) continue;
    take(*slots, nth++);
    age = std::chrono::duration_cast<Clock::duration>(age * growth);
    snapshot_due = began + age;
  }
}

}  // namespace

void start(int ranks, const PlaceOnNode& place, const std::filesystem::path& folder) {
  // A large job begins later, to spare the file system.
  const Clock::duration first = std::clamp<Clock::duration>(ranks * 1ms, 20ms, 30s);
  const Clock::time_point now = Clock::now();
  first_is_written = folder.empty() ? now : now + 3 * first;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    thread = new std::jthread(
        watch,
        folder.empty()
            ? nullptr
            : std::make_unique<SnapshotSlots>(folder, ranks, place.first_rank, place.rank),
        now, first, place.size / static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)));
  } catch (const std::exception&) {
    // The traffic is still kept if the run finishes.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

StopOnExit::~StopOnExit() { delete std::exchange(thread, nullptr); }

int abort_after_snapshot(int (*next)(MPI_Comm, int), MPI_Comm comm, int code) {
  if (thread) std::this_thread::sleep_until(std::min(first_is_written, Clock::now() + 200ms));
  return next(comm, code);
}

}  // namespace toporank::monitor
