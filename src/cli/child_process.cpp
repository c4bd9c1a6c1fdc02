#include "cli/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>

namespace toporank {
namespace {

using Clock = std::chrono::steady_clock;
using Scratch = std::unique_ptr<FILE, int (*)(FILE*)>;

/// How long a launcher gets to end its ranks before it is killed.
constexpr double grace_seconds = 5;

Scratch scratch_file() {
  Scratch file(std::tmpfile(), std::fclose);
  if (!file) fail(Fault::output, "cannot make a temporary file: {}", std::strerror(errno));
  return file;
}

std::string contents(const Scratch& file) {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  text.reserve(std::max<off_t>(0, lseek(fileno(file.get()), 0, SEEK_END)));
  std::rewind(file.get());
  while (const size_t got = std::fread(chunk.data(), 1, chunk.size(), file.get()))
    text.append(chunk.data(), got);
  return text;
}

[[noreturn]] void start(const RunFlags& flags, const ChildSetting& setting, const Scratch& out,
                        const Scratch& err) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(fileno(out.get()), STDOUT_FILENO);
  dup2(fileno(err.get()), STDERR_FILENO);
  try {
    const int input = open(setting.input.empty() ? "/dev/null" : setting.input.c_str(), O_RDONLY);
    if (input < 0 || chdir(setting.folder.c_str()) != 0)
      fail(Fault::output, "cannot start in the copy: {}", std::strerror(errno));
    dup2(input, STDIN_FILENO);
    if (input != STDIN_FILENO) close(input);
    for (const auto& [name, value] : setting.environment) setenv(name.c_str(), value.c_str(), 1);
    become_launcher(flags);
  } catch (const std::exception& error) {
    // Unwinding would clean up what is the parent's.
    std::fprintf(stderr, "toporank: %s\n", error.what());
    _exit(126);
  }
}

/// Returns whether all of a process group have ended in time.
bool await_group(pid_t group, double seconds) {
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  while (waitpid(-group, nullptr, WNOHANG) >= 0) {
    if (Clock::now() > deadline) return false;
    usleep(2000);
  }
  return true;
}

/// A script may end before its launcher does, which would write into the next trial's files.
void end_stragglers(pid_t group) {
  for (const auto& [patience, signal] : {std::pair{1.0, SIGTERM}, {grace_seconds, SIGKILL}}) {
    if (!await_group(group, patience)) kill(-group, signal);
  }
  // Orphans that had left the group have become this process's children too.
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
}

}  // namespace

ChildResult run_child(const RunFlags& flags, const ChildSetting& setting, double timeout) {
  const Scratch out = scratch_file();
  const Scratch err = scratch_file();
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    // Under nohup, a closed terminal must not end the launch.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited, signal);
  }
  sigaddset(&awaited, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::fflush(nullptr);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto started = Clock::now();
  const pid_t child = fork();
  if (child <= 0) sigprocmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) fail(Fault::internal, "cannot start a process: {}", std::strerror(errno));
  if (child == 0) start(flags, setting, out, err);
  setpgid(child, child);

  ChildResult result;
  int status = 0;
  int interruption = 0;
  double kill_at = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const timespec pause{0, 100'000'000};
    const int signal = sigtimedwait(&awaited, nullptr, &pause);
    result.seconds = std::chrono::duration<double>(Clock::now() - started).count();
    if (signal > 0 && signal != SIGCHLD) interruption = signal;
    result.timed_out = timeout > 0 && result.seconds > timeout;
    if (kill_at == 0 && (interruption != 0 || result.timed_out)) {
      kill(-child, SIGTERM);
      kill_at = result.seconds + grace_seconds;
    }
    if (kill_at > 0 && result.seconds > kill_at) kill(-child, SIGKILL);
  }
  end_stragglers(child);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (interruption != 0) std::raise(interruption);
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  result.out = contents(out);
  result.err = contents(err);
  return result;
}

}  // namespace toporank
