#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace toporank {

/// What went wrong decides the advisor's exit code and the library's error class. `version` is
/// input that a later release has written, and that is therefore not damaged.
enum class Fault { usage, input, version, limit, output, internal };

/// A failure whose message is one line, written for the user.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace toporank
