#pragma once

#include "cli/observed_run.hpp"
#include "cli/output_comparison.hpp"

namespace toporank {

/// One way in which a run's output is unlike that of the plain runs.
struct Change {
  enum class Kind {
    result,
    lost_word,  ///< From lines that cannot be compared, so it is weak evidence.
    opaque,     ///< Of a file that the user has not named; it may be only rounding.
  };
  Kind kind;
  std::string output;
  std::string place;  ///< In the output; the same when the change comes back in another run.
  std::string text;   ///< For people.
};

/// How all outputs of a run compare with those of the plain runs.
struct Findings {
  std::vector<Change> changes;  ///< The clearest first.
  int lines_compared = 0;
  int opaque_files_compared = 0;
  int unsteady_numbers = 0;
  std::vector<std::string> unsteady_files;

  void keep_only_changes_in(const Findings& other);
};

/// One trial beside the plain ones, output by output.
class RunComparison {
 public:
  RunComparison(const TrialFlags& flags, const std::vector<ObservedRun>& plain,
                const ObservedRun& last);

  Findings findings(bool takes_tiny_as_zero = false) const;

  /// Quicker than findings(), and also true for a change within the tolerance.
  bool shows_a_change() const;

 private:
  const TrialFlags& flags_;
  size_t plain_count_;
  /// For each output, what the plain runs and then the last one wrote.
  std::map<std::string, std::vector<RunOutput>> outputs_;
};

}  // namespace toporank
