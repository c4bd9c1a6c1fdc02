#include "cli/launch_summary.hpp"

#include <future>
#include <set>

#include "io/job_protocol.h"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/back_off.hpp"
#include "runs/closing_line.hpp"
#include "runs/prospect.hpp"
#include "runs/recording.hpp"
#include "runs/stored_run.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Stage = JobNote::Stage;

/// For all jobs of a launch together: the allocation is still being paid for.
constexpr std::chrono::seconds planning_time{4};

struct Prospect {
  std::string size_of_run;
  std::string text;
};

Prospect prospect_after(const fs::path& run, const Options& options) {
  JobFolder job = JobFolder::of_run(run);
  const History history = History::of(job.recent_runs());
  if (history.runs.empty())
    return {"", job.damage().empty() ? "no traffic was kept" : job.damage()};
  const std::string text = prospect_of(job, history, options);
  return {size_of_run(history.runs.front()),
          job.damage().empty() ? text : text + "; " + job.damage()};
}

/// The search cannot be interrupted, so it is left behind, and ends with the process.
Prospect prospect_by(Clock::time_point deadline, const fs::path& run, const Options& options) try {
  std::packaged_task<Prospect()> task([=] { return prospect_after(run, options); });
  std::future<Prospect> prospect = task.get_future();
  if (Clock::now() < deadline) std::thread(std::move(task)).detach();
  if (prospect.wait_until(deadline) == std::future_status::ready) return prospect.get();
  return {"", fmt::format(
                  "finding a better order takes over {} s here; with --mode advise the job's own "
                  "ranks search, and tell what one would save",
                  planning_time.count())};
} catch (const std::exception& error) {
  return {"", fmt::format("no better order could be sought: {}", error.what())};
}

/// Says what a job that has ended without MPI_Finalize has left. A recording gets its usual files.
std::string unfinished_line(const fs::path& snapshots, const Options& options,
                            bool& is_learnt) try {
  const bool records = options.mode == Mode::record;
  const auto run = snapshots.empty() ? std::nullopt
                   : records         ? publish_snapshots(snapshots)
                                     : read_run(snapshots);
  if (!run) {
    return fmt::format("nothing was {}: the job ended without MPI_Finalize, and left no snapshots",
                       records ? "recorded" : "learnt");
  }
  is_learnt = !records;
  return fmt::format(
      "{} in part: the job ended without MPI_Finalize, and {} from its first {:.2f} s are kept in "
      "{}",
      records ? "recorded" : "learnt", byte_amount(total_bytes(*run)), run->wall_seconds(),
      printable(records ? snapshots.parent_path().string() : options.profile));
} catch (const std::exception& error) {
  return fmt::format("the job ended without MPI_Finalize, and its snapshots could not be used: {}",
                     error.what());
}

/// The ranks have marked what they could see. Only the command sees a rank that was killed, and
/// that a job has aborted because it was told to stop.
bool settle_failure(const JobNote& job, LaunchEnd end) {
  if (!job.is_placed || job.run.empty()) return false;
  std::error_code ignored;
  const fs::path mark = JobFolder::hold_mark(job.run, Hold::failed);
  if (end == LaunchEnd::failed) JobFolder::set_hold(job.run, Hold::failed);
  if (end == LaunchEnd::stopped) fs::remove(mark, ignored);
  return fs::exists(mark, ignored);
}

/// As under `srun toporank run -- ./app`, where only the command of rank 0 hears of the job.
bool is_inside_a_later_rank() {
  for (const char* name : {TOPORANK_RANK_VARIABLES}) {
    if (const char* rank = std::getenv(name)) return std::string_view(rank) != "0";
  }
  return false;
}

std::string why_no_job_began(const Receipt& receipt, LaunchEnd end, const Options& options) {
  const std::string nothing =
      options.mode == Mode::record ? "nothing was recorded: " : "nothing was learnt: ";
  if (receipt.has_mark(TOPORANK_IN_SESSION))
    return nothing +
           "the program uses only MPI sessions, and made no communicator of all its ranks";
  if (end != LaunchEnd::succeeded)
    return nothing + "the launch failed before a rank under toporank had finished MPI_Init";
  if (receipt.has_mark(TOPORANK_IN_LAUNCHER) && !receipt.has_mark(TOPORANK_IN_RANK)) {
    return "no rank loaded the drop-in, so the job ran without toporank: the program is static, or "
           "the launcher or a container clears LD_PRELOAD";
  }
  return nothing +
         "no process called MPI_Init in a shared MPI library. The program does not use MPI, "
         "as PyTorch with Gloo or NCCL does not, or has its MPI linked in";
}

}  // namespace

std::vector<std::string> sum_up_launch(const Receipt& receipt, LaunchEnd end,
                                       const Options& options) {
  const std::vector<JobNote> jobs = receipt.jobs();
  if (jobs.empty()) {
    const bool knows = !receipt.folder().empty() && !is_inside_a_later_rank() &&
                       !receipt.has_mark(TOPORANK_HAS_SPOKEN);
    return knows ? std::vector{why_no_job_began(receipt, end, options)}
                 : std::vector<std::string>();
  }
  const Clock::time_point deadline = Clock::now() + planning_time;
  std::set<fs::path> summed_up;
  std::vector<std::string> lines;
  for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
    // How the launch has ended tells only of its last job.
    const bool has_failed = settle_failure(*job, job == jobs.rbegin() ? end : LaunchEnd::succeeded);
    std::vector<std::string> parts;
    bool is_learnt = job->stage == Stage::watched;
    if (job->stage == Stage::running)
      parts.push_back(unfinished_line(job->run, options, is_learnt));
    if (job->stage == Stage::running && job->is_placed) {
      parts.emplace_back(
          "it was placed, so the ranks in the launcher's messages are not the program's");
    } else if (is_learnt && options.verbose > 0 &&
               summed_up.insert(job->run.parent_path()).second) {
      const auto [size, text] = prospect_by(deadline, job->run, options);
      if (parts.empty()) parts.push_back(size.empty() ? "learnt" : "learnt: " + size);
      parts.push_back(text);
    }
    if (has_failed) {
      parts.push_back(fmt::format("{}, so later runs keep launch order, and {}",
                                  job->stage == Stage::running
                                      ? "it has failed"
                                      : "the launch ended with an error after a placed job",
                                  how_to_retry(JobFolder::of_run(job->run))));
    }
    if (parts.empty()) continue;
    const bool is_named = jobs.size() > 1 && !job->run.empty() && options.mode != Mode::record;
    if (is_named) parts.push_back("this was the job " + JobFolder::of_run(job->run).name());
    lines.insert(lines.begin(), join(parts, "; "));
  }
  return lines;
}

}  // namespace toporank
