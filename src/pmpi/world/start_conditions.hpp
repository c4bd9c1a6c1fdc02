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

/// A Bloom filter of variables' names, which ranks can merge in one bitwise reduction.
class NameFilter {
 public:
  void add(std::string_view name);
  bool contains(std::string_view name) const;
  std::span<std::uint64_t> words() { return words_; }

 private:
  std::array<std::uint64_t, 256> words_{};
};

/// How many GPUs the vendors' variables let this process see; negative if none is set.
int gpus_named_in_environment();

/// Changes with the GPUs of this host, and takes far less time to find than their number.
std::uint64_t hardware_digest();

}  // namespace toporank
