#pragma once

#include "cli/deferred_signals.hpp"
#include "cli/observed_run.hpp"
#include "cli/working_copy.hpp"

namespace toporank {

/// Launches a job again and again, each time in a fresh copy of the working directory.
class TrialRunner {
 public:
  using Variables = std::map<std::string, std::string>;

  /// `options` are for their profile folder, which is not copied.
  TrialRunner(RunFlags run, const TrialFlags& flags, const Options& options);

  /// In launch order. Only the user's time-out ends it. Both throw after Ctrl-C.
  ObservedRun run_plain(const Variables& variables);

  /// With a change that may make it hang. A plain run must have come first.
  ObservedRun run_changed(const Variables& variables);

  /// For after a run, once its line of progress is complete.
  void warn_of_changes_to_original() { copy_.warn_of_changes_to_original(); }

  /// The launch command as the profile knows it, in which paths may be spelt differently.
  std::vector<std::string> command_in_profile() const;

 private:
  ObservedRun run(const Variables& variables, double timeout);
  void add_written_files(ObservedRun& run, const FolderListing& named_before) const;
  FolderListing named_files() const;
  std::filesystem::path path_of_named(const std::string& name) const;

  DeferredSignals until_the_copy_is_removed_;
  const TrialFlags& flags_;
  WorkingCopy copy_;
  RunFlags run_;
  double longest_plain_seconds_ = 0;
};

}  // namespace toporank
