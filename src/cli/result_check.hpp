#pragma once

#include <functional>

#include "cli/run_comparison.hpp"

namespace toporank {

/// What an order of the ranks does to a job's results.
struct Judgement {
  enum class Kind {
    same,
    different,
    tiny_numbers_differ,  ///< These two may be only rounding.
    opaque_file_differs,
    fails,
    plain_run_fails,
  };
  Kind kind;
  ObservedRun run;  ///< The last one in that order, or the plain one that has failed.
  Findings findings{};

  /// For people: the differences, and which flags leave them out.
  std::string evidence() const;
};

/// Tells what another order changes from what changes between any two runs.
class ResultCheck {
 public:
  using Launch = std::function<ObservedRun()>;

  /// A world in another order also changes a real program's many coarse timings.
  static constexpr int repeats_of_a_world = 5;

  /// A difference counts once it has come back `repeats` times, each time beside one more plain
  /// run: two timings can agree by chance, and a launcher can cut a line in two.
  ResultCheck(const TrialFlags& flags, int repeats, Launch launch_plain)
      : flags_(flags), repeats_(repeats), launch_plain_(std::move(launch_plain)) {}

  /// The run must have succeeded.
  void add_plain(ObservedRun run);

  /// `launch_again` repeats `run` in the same order. Makes the plain runs that it lacks.
  Judgement judge(ObservedRun run, const Launch& launch_again);

  RunComparison beside_plain(const ObservedRun& run) const { return {flags_, plain_, run}; }

 private:
  Judgement::Kind kind_of_change(const ObservedRun& run, const Findings& findings) const;

  const TrialFlags& flags_;
  int repeats_;
  Launch launch_plain_;
  std::vector<ObservedRun> plain_;
};

}  // namespace toporank
