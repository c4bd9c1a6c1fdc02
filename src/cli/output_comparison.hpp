#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace toporank {

struct ComparisonRules {
  double tolerance = 0;             ///< Relative, for numbers with a point or an exponent.
  bool ordered = false;             ///< Lines count in order, where the plain runs agree on one.
  std::vector<std::string> ignore;  ///< Lines that contain one of these are left out.
  bool takes_tiny_as_zero = false;  ///< Also if it does not look like a rounding error.
};

struct Difference {
  std::string shape;  ///< Of the lines; the same when the difference comes back in another run.
  std::string text;   ///< For people.
};

struct OutputVerdict {
  std::vector<Difference> differences;  ///< Empty if the outputs agree.
  int lines_compared = 0;
  int unsteady_numbers = 0;  ///< Places in a line whose number differs between plain runs.
  /// Of the lines that cannot be compared: words that each plain run has as often, and this has
  /// not.
  std::set<std::string> lost_words;
};

/// Equal for outputs that have the same lines, in any order. It takes no memory.
std::uint64_t digest_of_lines(std::string_view output, const ComparisonRules& rules);

/// Compares one run's output with that of several plain runs. What differs among the plain runs,
/// such as the order of the lines or a timing, is no evidence.
OutputVerdict compare_outputs(const std::vector<std::string_view>& plain,
                              std::string_view scrambled, const ComparisonRules& rules);

}  // namespace toporank
