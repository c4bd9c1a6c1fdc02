#pragma once

#include <string>
#include <vector>

#include "advice/resolve_allocation.hpp"
#include "model/error.hpp"
#include "model/options.hpp"
#include "runs/workload.hpp"

/// Each command returns its exit code, or throws an Error.
namespace toporank {

/// The exit codes, which the manual lists.
enum ExitCode {
  exit_ok = 0,
  exit_mismatch = 1,
  exit_usage = 2,
  exit_bad_input = 3,
  exit_past_limit = 4,
  exit_cannot_write = 5,
  exit_inconclusive = 6,
  exit_internal = 70,
};

struct AdviceFlags {
  WorkloadFlags workload;
  MachineFlags machine;
  std::string format;
  std::string output;
  std::string placement;
  std::string report;
  std::string program;
  int threads = 0;
  bool json = false;
};
int map_command(const AdviceFlags& flags, const Options& options);
int score_command(const AdviceFlags& flags, const Options& options);
int inspect_command(const AdviceFlags& flags, const Options& options);

struct CheckFlags {
  std::string recording;
  std::string advice;
  bool json = false;
};
int check_command(const CheckFlags& flags);

struct RunFlags {
  std::vector<std::string> command;
  std::string preload;
  std::map<std::string, std::string> variables;  ///< The options given as flags.
};
/// Ends as the launcher does, and speaks for a job that has not said what was done.
int run_command(const RunFlags& flags, const Options& options);

/// Like a shell, exits with 127 or 126 if the command cannot be run.
[[noreturn]] void become_launcher(const RunFlags& flags);

/// Throws what run_command() would, without running anything.
void check_launch(const RunFlags& flags);

struct StatusFlags {
  std::string forget;
  std::string retry;
  bool json = false;
};
int status_command(const StatusFlags& flags, const Options& options);

struct CopyFlags {
  std::string place;  ///< Empty for beside the working directory.
  bool any_size = false;
};

/// How `verify` and `tune` run a job and compare its results.
struct TrialFlags {
  CopyFlags copies;
  std::vector<std::string> files;
  std::vector<std::string> ignore;
  std::vector<std::string> ignore_files;
  double timeout = 0;
  double tolerance = 1e-10;
};

struct TuneFlags {
  int rounds = 5;
  bool json = false;
};
int tune_command(const RunFlags& run, const TrialFlags& trials, const TuneFlags& flags,
                 const Options& options);

struct VerifyFlags {
  RunFlags run;
  TrialFlags trials;
  bool places = false;
};
int verify_command(const VerifyFlags& flags, const Options& options);

}  // namespace toporank
