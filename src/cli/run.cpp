// `toporank run`, `place` and `record`: a launch under the drop-in.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/launch_summary.hpp"
#include "io/job_protocol.h"
#include "model/text.hpp"
#include "runs/recording.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// By which schedulers and users end a job, or warn it of the end.
constexpr std::array stopping_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                      SIGUSR2, SIGALRM, SIGURG,  SIGXCPU};
constexpr int timeouts_status = 124;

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

[[noreturn]] void execute(const RunFlags& flags) {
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

struct Outcome {
  int wait_status = 0;
  bool was_signalled = false;  ///< This process, as a scheduler does with all of a job's.
  double seconds = 0;

  LaunchEnd end() const {
    const int code =
        WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
    if (code == 0) return LaunchEnd::succeeded;
    const char* limit = std::getenv("MPIEXEC_TIMEOUT");
    const double allowed = parse_number<double>(limit ? limit : "").value_or(0);
    if (was_signalled || code == timeouts_status || (allowed > 0 && seconds >= allowed))
      return LaunchEnd::stopped;
    // A launcher tells of a signal to its ranks as a shell does, but Hydra by its bare number. Open
    // MPI ends its own --timeout with ETIMEDOUT.
    const bool tells_of_stop = std::ranges::count(stopping_signals, code - 128) > 0 ||
                               code == SIGTERM || code == SIGXCPU || code == ETIMEDOUT;
    return tells_of_stop ? LaunchEnd::unclear : LaunchEnd::failed;
  }
};

/// Runs the launch, and passes signals on to it.
Outcome supervise(const RunFlags& flags) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : stopping_signals) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto started = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child < 0) fail(Fault::internal, "cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    become_launcher(flags);
  }
  Outcome outcome;
  while (waitpid(child, &outcome.wait_status, WNOHANG) == 0) {
    siginfo_t sender{};
    const int signal = sigwaitinfo(&awaited, &sender);
    if (signal <= 0 || signal == SIGCHLD) continue;
    outcome.was_signalled = true;
    // The terminal signals the launcher itself, which takes a second Ctrl-C as an order to kill.
    if (sender.si_code != SI_KERNEL) kill(child, signal);
  }
  outcome.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  // A signal to the whole job may have ended the launcher first.
  sigdelset(&awaited, SIGCHLD);
  const timespec at_once{};
  outcome.was_signalled |= sigtimedwait(&awaited, nullptr, &at_once) > 0;
  return outcome;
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
  prepend_to_variable("LD_PRELOAD", find_drop_in(flags.preload));
  prepend_to_variable("ASAN_OPTIONS", TOPORANK_ASAN_OPTION);
  execute(flags);
}

int run_command(const RunFlags& flags, const Options& options) {
  check_launch(flags);
  if (options.mode == Mode::off) {
    if (options.verbose > 0) fmt::print(stderr, "toporank: left alone: mode is off\n");
    execute(flags);
  }
  if (options.mode == Mode::record) expect_recording(options.output);
  // Inside another toporank command, that one awaits the receipt.
  const char* outer_receipt = std::getenv(TOPORANK_RECEIPT_VARIABLE);
  if (outer_receipt && access(outer_receipt, F_OK) == 0) become_launcher(flags);
  Outcome outcome;
  {
    const Receipt receipt({options.has_profile() ? options.profile : ".", "."});
    setenv(TOPORANK_RECEIPT_VARIABLE, receipt.folder().c_str(), 1);
    outcome = supervise(flags);
    for (const std::string& line : sum_up_launch(receipt, outcome.end(), options)) {
      if (options.verbose > 0) fmt::print(stderr, "toporank: {}\n", printable(line));
    }
  }
  if (WIFSIGNALED(outcome.wait_status)) die_by(WTERMSIG(outcome.wait_status));
  // A search that has run out of time may still be using what exit() would destroy.
  _exit(WEXITSTATUS(outcome.wait_status));
}

}  // namespace toporank
