#pragma once

#include <atomic>
#include <utility>

namespace toporank {

/// While one lives, this thread's MPI calls are ours or MPI's own, and not the program's.
class Inside {
 public:
  Inside() : before_(std::exchange(is_set_, true)) { ++detours; }
  ~Inside() {
    --detours;
    is_set_ = before_;
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

  /// In a library that is opened late, reading a thread's own variable takes a call.
  static bool now() { return detours.load(std::memory_order_relaxed) != 0 && is_set_; }

  /// Zero only if no thread is inside and nothing else has been added, so one test tells a wrapper
  /// that there is nothing to check. The counter adds one while it is off or paused, as it is at
  /// first.
  static inline std::atomic<int> detours{1};

 private:
  static inline thread_local bool is_set_ = false;
  bool before_;
};

}  // namespace toporank
