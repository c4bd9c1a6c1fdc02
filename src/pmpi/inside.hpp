#pragma once

#include <utility>

namespace toporank {

/// While one lives, this thread's MPI calls are ours or MPI's own, and not the program's.
class Inside {
 public:
  Inside() : before_(std::exchange(is_set_, true)) {}
  ~Inside() { is_set_ = before_; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

  static bool now() { return is_set_; }

 private:
  static inline thread_local bool is_set_ = false;
  bool before_;
};

}  // namespace toporank
