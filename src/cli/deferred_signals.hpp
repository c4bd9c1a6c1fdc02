#pragma once

#include <array>
#include <csignal>

#include "model/error.hpp"

namespace toporank {

/// While it lives, Ctrl-C and its kin interrupt a call that waits, but end the process only when it
/// is destroyed. So what was made after it is cleaned up first.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction note {};
    note.sa_handler = [](int signal) { pending_ = signal; };
    for (size_t i = 0; i < signals.size(); ++i) {
      sigaction(signals[i], &note, &before_[i]);
      if (before_[i].sa_handler == SIG_IGN) sigaction(signals[i], &before_[i], nullptr);
    }
  }
  ~DeferredSignals() {
    for (size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before_[i], nullptr);
    if (pending_ != 0) std::raise(pending_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  /// Unwinds to the destructor, which ends the process before anyone sees the error.
  static void throw_if_pending() {
    if (pending_ != 0) fail(Fault::usage, "interrupted");
  }

 private:
  static constexpr std::array signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
  static inline volatile std::sig_atomic_t pending_ = 0;
  std::array<struct sigaction, signals.size()> before_{};
};

}  // namespace toporank
