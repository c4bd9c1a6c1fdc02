// `toporank run` and `toporank record`: a launch under the drop-in.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "cli/commands.hpp"
#include "formats/recording.hpp"
#include "formats/snapshots.hpp"
#include "io/job_protocol.h"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "profile/receipt.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

fs::path find_drop_in(const std::string& given) {
  const fs::path bin = fs::canonical("/proc/self/exe").parent_path();
  constexpr const char* name = "libtoporank_pmpi.so";
  const auto places = given.empty()
                          ? std::vector{bin / TOPORANK_BIN_TO_LIB / name, bin / "../lib" / name}
                          : std::vector<fs::path>{given};
  for (const fs::path& place : places) {
    if (!fs::exists(place)) continue;
    fs::path library = fs::canonical(place);
    if (library.string().find_first_of(" :") != std::string::npos) {
      fail(Fault::usage, "LD_PRELOAD cannot hold {}, whose path has a blank or a colon",
           printable(library.string()));
    }
    return library;
  }
  fail(Fault::usage, "{} is missing; build with MPI, or name the drop-in with --preload",
       printable(places.front().lexically_normal().string()));
}

void prepend_to_variable(const char* name, std::string item) {
  if (const char* others = std::getenv(name); others && *others) item += std::string(":") + others;
  setenv(name, item.c_str(), 1);
}

/// Says what a job that has ended without MPI_Finalize has left. A recording gets its usual files.
std::string save_unfinished_run(const fs::path& snapshots, const Options& options) try {
  const bool records = options.mode == Mode::record;
  const auto run = snapshots.empty() ? std::nullopt
                   : records         ? publish_snapshots(snapshots)
                                     : read_snapshots(snapshots);
  if (!run) return "nothing was learnt or recorded: the job ended without MPI_Finalize";
  return fmt::format(
      "{} in part: the job ended without MPI_Finalize, and {} from its first {:.2f} s are kept in "
      "{}",
      records ? "recorded" : "learnt", byte_amount(total_bytes(*run)), run->wall_seconds(),
      printable(records ? snapshots.parent_path().string() : options.profile));
} catch (const std::exception& error) {
  return fmt::format("the job ended without MPI_Finalize, and its snapshots could not be used: {}",
                     error.what());
}

/// What the job has not been able to say itself, or nothing.
std::string missing_line(const Receipt& receipt, bool failed, const Options& options) {
  const std::vector<JobNote> jobs = receipt.jobs();
  if (receipt.has_mark(TOPORANK_HAS_SPOKEN)) return "";
  if (!jobs.empty())
    return jobs.back().stage == JobNote::Stage::told
               ? ""
               : save_unfinished_run(jobs.back().run, options);
  if (failed) {
    return fmt::format(
        "nothing was {}: the launch failed before a rank under toporank had finished MPI_Init",
        options.mode == Mode::record ? "recorded" : "learnt");
  }
  return "no rank loaded the drop-in";
}

/// Runs the launch, passes signals on to it, and returns its wait status.
int supervise(const RunFlags& flags) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGURG, SIGXCPU})
    sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t child = fork();
  if (child < 0) fail(Fault::internal, "cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    become_launcher(flags);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sender{};
    const int signal = sigwaitinfo(&awaited, &sender);
    // The terminal signals the launcher itself, which takes a second Ctrl-C as an order to kill.
    if (signal > 0 && signal != SIGCHLD && sender.si_code != SI_KERNEL) kill(child, signal);
  }
  return status;
}

[[noreturn]] void die_by(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace

void check_launch(const RunFlags& flags) {
  if (flags.command.empty())
    fail(Fault::usage, "give the launch command after --, as in: -- mpiexec -n 4 ./app");
  find_drop_in(flags.preload);
}

void become_launcher(const RunFlags& flags) {
  const fs::path drop_in = find_drop_in(flags.preload);
  if (flags.variables.contains(TOPORANK_JOURNAL_VARIABLE))
    prepend_to_variable("LD_PRELOAD", drop_in.parent_path() / TOPORANK_JOURNAL_LIBRARY);
  prepend_to_variable("LD_PRELOAD", drop_in);
  prepend_to_variable("ASAN_OPTIONS", TOPORANK_ASAN_OPTION);
  for (const auto& [name, value] : flags.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  for (const std::string& argument : flags.command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  const int cause = errno;
  fmt::print(stderr, "toporank: cannot run {}: {}\n", printable(flags.command.front()),
             std::strerror(cause));
  mark_receipt(TOPORANK_HAS_SPOKEN);
  _exit(cause == ENOENT ? 127 : 126);
}

int run_command(const RunFlags& flags, const Options& options) {
  check_launch(flags);
  if (options.mode == Mode::record) expect_recording(options.output);
  // Inside another `toporank run`, that one awaits the receipt.
  if (options.verbose == 0 || std::getenv(TOPORANK_RECEIPT_VARIABLE)) become_launcher(flags);
  int status = 0;
  {
    const Receipt receipt({options.profile, "."});
    setenv(TOPORANK_RECEIPT_VARIABLE, receipt.folder().c_str(), 1);
    status = supervise(flags);
    if (const std::string line = missing_line(receipt, status != 0, options); !line.empty())
      fmt::print(stderr, "toporank: {}\n", line);
  }
  if (WIFSIGNALED(status)) die_by(WTERMSIG(status));
  return WEXITSTATUS(status);
}

}  // namespace toporank
