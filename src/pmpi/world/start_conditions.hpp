#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace toporank {

using Environment = std::map<std::string, std::string>;

/// As the process got it: what a program sets itself, it sets on whichever rank it has.
Environment environment_of(pid_t process);

struct Variable {
  std::string name;
  std::uint64_t value = 0;    ///< A digest.
  bool is_from_host = false;  ///< The launcher's daemon on this host has it too, with this value.

  void serialize(auto& archive) { archive(name, value, is_from_host); }
};

/// How this process was started: all through which a wrapper script can pass on its rank.
struct StartConditions {
  std::string program;
  std::string arguments;  ///< Each ends in a NUL.
  std::uint64_t directory = 0;
  std::uint64_t streams = 0;
  std::vector<Variable> variables;  ///< Without those that describe the slot or the host.
  std::vector<Variable> host_variables;

  /// Must be called before MPI_Init, which opens files and sets variables.
  static StartConditions observe();
};

/// A Bloom filter of the names of the variables that are not from the host, which ranks can merge
/// in one bitwise reduction.
class NameFilter {
 public:
  /// In words. The small one is enough where the launcher hands on only a few variables.
  enum Size { small = 16, large = 256 };

  NameFilter(const StartConditions& start, Size size);

  bool contains(std::string_view name) const;

  /// Whether it holds so many names that it would take others for them.
  bool is_crowded() const;

  std::span<std::uint64_t> words() { return {words_.data(), size_}; }

 private:
  void add(std::string_view name);

  std::array<std::uint64_t, large> words_{};
  size_t size_;
};

/// How many GPUs the vendors' variables let this process see; negative if none is set.
int gpus_named_in_environment();

/// Changes with the GPUs of this host, and takes far less time to find than their number.
std::uint64_t hardware_digest();

}  // namespace toporank
