#include "place/failure_mark.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "io/output_files.hpp"
#include "place/placed_world.hpp"
#include "runs/job_folder.hpp"
#include "runtime/announce.hpp"

namespace toporank::failure_mark {
namespace {

std::array<char, PATH_MAX> path{};
pid_t process = 0;  ///< A child that the rank forks does not speak for it.
int rank_to_tell = -1;
std::array<struct sigaction, NSIG> handlers_before{};

void mark() {
  if (getpid() == process) close(open(path.data(), O_WRONLY | O_CREAT | O_CLOEXEC, owner_only));
}

/// Steps aside for good, and lets the signal come again to whoever had it before.
void on_crash(int signal, siginfo_t* sender, void* context) {
  const int cause = errno;
  mark();
  const struct sigaction& before = handlers_before[signal];
  struct sigaction now {};
  sigaction(signal, nullptr, &now);
  errno = cause;
  if (now.sa_sigaction == on_crash) {
    sigaction(signal, &before, nullptr);
    if (sender->si_code <= 0) raise(signal);
  } else if ((before.sa_flags & SA_SIGINFO) != 0) {
    // A later handler has passed the signal on, and keeps its place.
    before.sa_sigaction(signal, sender, context);
  } else if (before.sa_handler != SIG_DFL) {
    before.sa_handler(signal);
  } else {
    sigaction(signal, &before, nullptr);
    raise(signal);
  }
}

}  // namespace

void arm(const std::filesystem::path& snapshots, int launch_rank, bool is_verbose) {
  if (is_verbose) rank_to_tell = launch_rank;
  if (snapshots.empty()) return;
  JobFolder::hold_mark(snapshots, Hold::failed).native().copy(path.data(), path.size() - 1);
  process = getpid();
  on_exit(
      [](int status, void* /*argument*/) {
        if (status != 0) mark();
      },
      nullptr);
  struct sigaction ours {};
  ours.sa_sigaction = on_crash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, nullptr, &handlers_before[signal]);
    if (handlers_before[signal].sa_handler != SIG_IGN) sigaction(signal, &ours, nullptr);
  }
}

int abort_job(int (*next)(MPI_Comm, int), MPI_Comm comm, int code) {
  int rank = 0;
  if (code != 0) mark();
  if (rank_to_tell >= 0 && placed_world::is_placed() &&
      PMPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS && rank != rank_to_tell) {
    say(fmt::format("rank {} calls MPI_Abort; MPI and the launcher know it as rank {}", rank,
                    rank_to_tell));
    let_launcher_pass_on_output();
  }
  return next(comm, code);
}

}  // namespace toporank::failure_mark
