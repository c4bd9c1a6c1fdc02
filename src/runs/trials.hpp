#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/options.hpp"
#include "model/traffic.hpp"

/// The orders that `toporank tune` times. It tells rank 0 which to use through a variable.
namespace toporank {

/// One way to plan a placement.
struct Candidate {
  const char* name;
  Goal objective;
  std::uint64_t seed_offset = 0;
  bool ignores_messages = false;

  Options options_from(Options options) const;
  Traffic traffic_from(const Traffic& traffic) const;
};

/// The first stands for launch order.
std::span<const Candidate> candidates();

/// The wall times of one candidate's runs.
struct Timings {
  std::vector<double> seconds;

  double median() const;

  /// Whether it is faster than `other` by more than `min_gain`, and by more than chance would be.
  bool beats(const Timings& other, double min_gain) const;
};

/// One run of a job by one `toporank tune`.
struct Trial {
  std::uint32_t tuning = 0;  ///< Random, to tell it from other and earlier ones.
  int candidate = 0;
  int round = 0;

  std::string text() const;
  static std::optional<Trial> parse(std::string_view text);

  /// Under which the candidate is cached, given the key of the allocation.
  std::uint64_t key_for(std::uint64_t placement_key) const;
};

}  // namespace toporank
