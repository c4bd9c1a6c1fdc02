#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace toporank {

/// While it lives, shows on a terminal what is going on and for how long. Short steps show nothing.
class Progress {
 public:
  explicit Progress(std::string activity) : activity_(std::move(activity)) {
    if (isatty(STDERR_FILENO))
      ticker_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
  }

 private:
  void tick(const std::stop_token& stop) const {
    constexpr std::chrono::milliseconds interval{500};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any woken;
    int ticks = 0;
    while (!woken.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      ++ticks;
      std::fputs(fmt::format("\r{} {} {} s", "|/-\\"[ticks % 4], activity_, ticks / 2).c_str(),
                 stderr);
    }
    if (ticks > 0) std::fputs("\r\033[K", stderr);
  }

  std::string activity_;
  std::jthread ticker_;
};

}  // namespace toporank
