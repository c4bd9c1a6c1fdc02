#include "cli/trial_runner.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "io/job_protocol.h"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// By the file's own name or its path, or by those of a folder above it.
bool matches(const std::string& pattern, fs::path path) {
  const fs::path normal = fs::path(pattern + "/").lexically_normal().parent_path();
  for (; !path.empty(); path = path.parent_path()) {
    if (fnmatch(normal.c_str(), path.c_str(), 0) == 0 ||
        fnmatch(normal.c_str(), path.filename().c_str(), 0) == 0)
      return true;
  }
  return false;
}

}  // namespace

TrialRunner::TrialRunner(RunFlags run, const TrialFlags& flags, const Options& options)
    : flags_(flags),
      copy_(flags.copies, options.has_profile() ? options.profile : ""),
      run_(std::move(run)) {
  run_.command = copy_.redirected(run_.command);
  if (!run_.preload.empty()) run_.preload = fs::absolute(run_.preload);
  run_.variables[TOPORANK_COPY_VARIABLE] = copy_.path();
  run_.variables[TOPORANK_ORIGINAL_VARIABLE] = copy_.original();
}

ObservedRun TrialRunner::run_plain(const Variables& variables) {
  ObservedRun plain = run(variables, flags_.timeout);
  longest_plain_seconds_ = std::max(longest_plain_seconds_, plain.child.seconds);
  return plain;
}

ObservedRun TrialRunner::run_changed(const Variables& variables) {
  return run(variables, flags_.timeout > 0 ? flags_.timeout : 10 + 5 * longest_plain_seconds_);
}

std::vector<std::string> TrialRunner::command_in_profile() const {
  std::vector<std::string> command;
  for (const std::string& word : run_.command) command.push_back(copy_.redirection().undone(word));
  return command;
}

ObservedRun TrialRunner::run(const Variables& variables, double timeout) {
  const ChildSetting setting = copy_.renew();
  const FolderListing named_before = named_files();
  const Receipt receipt({copy_.store()});
  if (receipt.folder().empty())
    fail(Fault::output, "cannot make a folder beside the copy of the working directory");
  RunFlags launch = run_;
  for (const auto& [name, value] : variables) launch.variables[name] = value;
  launch.variables[TOPORANK_RECEIPT_VARIABLE] = receipt.folder();

  DeferredSignals::throw_if_pending();
  ObservedRun observed{run_child(launch, setting, timeout)};
  DeferredSignals::throw_if_pending();

  observed.jobs = receipt.jobs();
  observed.has_scrambled_roles = receipt.has_mark(TOPORANK_HAS_SCRAMBLED);
  observed.child.err = copy_.redirection().undone(std::move(observed.child.err));
  observed.add_stream("standard output", copy_.redirection().undone(std::move(observed.child.out)));
  observed.add_stream("standard error", observed.child.err);
  add_written_files(observed, named_before);
  return observed;
}

void TrialRunner::add_written_files(ObservedRun& run, const FolderListing& named_before) const {
  const std::vector<fs::path> named = written_files(named_before, named_files());
  for (const std::string& name : flags_.files) {
    const fs::path path = path_of_named(name);
    if (std::ranges::count(named, path) > 0) {
      run.add_file(name, path, true);
    } else {
      run.unwritten_file = name;
    }
  }
  for (const fs::path& file : copy_.files_written()) {
    const auto is_ignored = [&](const std::string& pattern) { return matches(pattern, file); };
    if (std::ranges::count(named, copy_.path() / file) == 0 &&
        std::ranges::none_of(flags_.ignore_files, is_ignored))
      run.add_file(file, copy_.path() / file, false);
  }
}

/// They are looked at one by one, since they may be outside the copy.
FolderListing TrialRunner::named_files() const {
  FolderListing listing;
  for (const std::string& name : flags_.files) {
    const fs::path path = path_of_named(name);
    if (struct stat status{}; stat(path.c_str(), &status) == 0) listing[path] = status;
  }
  return listing;
}

fs::path TrialRunner::path_of_named(const std::string& name) const {
  std::error_code ignored;
  return fs::weakly_canonical(copy_.path() / copy_.redirection().in_word(name), ignored);
}

}  // namespace toporank
