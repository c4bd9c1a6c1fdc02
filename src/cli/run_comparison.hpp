#pragma once

#include "cli/observed_run.hpp"
#include "cli/output_comparison.hpp"

namespace toporank {

/// How all outputs of a run compare with those of the plain runs.
struct Findings : OutputVerdict {
  std::string changed_opaque_file;  ///< One that the user has not named; it may be only rounding.
  std::vector<std::string> unsteady_files;

  bool shows_a_change() const { return !differences.empty() || !changed_opaque_file.empty(); }
};

/// One of verify's runs beside the plain ones, output by output.
class RunComparison {
 public:
  RunComparison(const VerifyFlags& flags, const std::vector<ObservedRun>& plain,
                const ObservedRun& last);

  Findings findings(bool takes_tiny_as_zero = false) const;

  /// Quicker than findings(), and also true for a change within the tolerance.
  bool shows_a_change() const;

 private:
  const VerifyFlags& flags_;
  size_t plain_count_;
  /// For each output, what the plain runs and then the last one wrote.
  std::map<std::string, std::vector<RunOutput>> outputs_;
};

}  // namespace toporank
