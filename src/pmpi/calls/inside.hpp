#pragma once

#include <atomic>
#include <utility>

namespace toporank {

/// While one lives, this thread's MPI calls are ours or MPI's own, and not the program's.
class Inside {
 public:
  Inside() : before_(std::exchange(is_set_, true)) { ++alive_; }
  ~Inside() {
    --alive_;
    is_set_ = before_;
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

  /// In a library that is opened late, reading a thread's own variable takes a call.
  static bool now() { return alive_.load(std::memory_order_relaxed) != 0 && is_set_; }

 private:
  static inline std::atomic<int> alive_{0};
  static inline thread_local bool is_set_ = false;
  bool before_;
};

}  // namespace toporank
