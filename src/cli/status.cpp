// `toporank status`: what has been learnt in a profile folder.
#include <fmt/chrono.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <cstring>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/back_off.hpp"
#include "runs/job_folder.hpp"

namespace toporank {
namespace {

/// A run as it is listed. Traffic is in bytes, or in the units of a declared graph.
struct Row {
  const RunRecord& run;
  double off_node = bytes_on(run.header.nodes);
  double in_launch_order = run.header.moved > 0 ? bytes_on(run.launch_nodes()) : off_node;

  double bytes_on(const std::vector<int>& nodes) const {
    return nodes.empty() ? 0 : wire_load(run, nodes, run.launch_nodes()).total;
  }

  bool is_trial() const { return !run.header.trial.empty(); }

  Json json() const {
    return {{"started", run.header.started},
            {"placed", run.header.moved > 0},
            {"moved", run.header.moved},
            {"partial", run.is_partial},
            {"trial", is_trial()},
            {"tuned", run.header.is_tuned},
            {"declared", run.is_declared},
            {"off_node", std::llround(off_node)},
            {"off_node_before", std::llround(in_launch_order)},
            {"mpi_seconds", run.mean_mpi_seconds()},
            {"wall_seconds", run.wall_seconds()}};
  }

  static constexpr const char* layout = "  {:<21}{:<14}{:>11}{:>17}{:>12}{:>12}{}\n";

  std::string text() const {
    const auto shown = [&](double value) {
      return run.is_declared ? amount(value) + " units" : byte_amount(value);
    };
    const std::time_t started = run.header.started;
    std::tm local{};
    localtime_r(&started, &local);
    return fmt::format(layout, fmt::format("{:%F %T}", local),
                       run.header.moved > 0 ? "placed" : "launch order", shown(off_node),
                       shown(in_launch_order), fmt::format("{:.2f} s", run.mean_mpi_seconds()),
                       fmt::format("{:.2f} s", run.wall_seconds()),
                       run.is_partial        ? "  partial, or still running"
                       : is_trial()          ? "  a trial of toporank tune"
                       : run.header.is_tuned ? "  chosen by toporank tune"
                                             : "");
  }
};

void forget(JobFolder job) {
  job.forget();
  if (!job.recent_runs().empty())
    fail(Fault::output, "cannot remove {} from {}", printable(job.name()),
         printable(job.profile().string()));
  fmt::print(stderr, "toporank: forgot {}\n", printable(job.name()));
}

void retry(const JobFolder& job) {
  const bool was_held = job.lift_hold();
  if (job.hold())
    fail(Fault::output, "cannot change {} in {}", printable(job.name()),
         printable(job.profile().string()));
  fmt::print(stderr, "toporank: {} {}\n", printable(job.name()),
             was_held ? "may be placed again" : "was not held in launch order");
}

}  // namespace

int status_command(const StatusFlags& flags, const Options& options) {
  if (!options.has_profile())
    fail(Fault::usage, "the profile is none, so there is nothing to list");
  if (access(options.profile.c_str(), R_OK | X_OK) != 0 && errno != ENOENT)
    fail(Fault::input, "{}: {}", printable(options.profile), std::strerror(errno));
  if (!flags.forget.empty()) forget(JobFolder::named(flags.forget, options.profile));
  if (!flags.retry.empty()) retry(JobFolder::named(flags.retry, options.profile));
  if (!flags.json && !(flags.forget + flags.retry).empty()) return exit_ok;
  Json jobs = Json::array();
  std::vector<std::string> paragraphs;
  for (JobFolder& job : JobFolder::all_in(options.profile)) {
    const std::vector<RunRecord> runs = job.recent_runs();
    if (!job.damage().empty()) fmt::print(stderr, "toporank: {}\n", job.damage());
    const std::string command = runs.empty() ? "" : printable(runs.front().header.command);
    Json listed = Json::array();
    std::string text = printable(job.name()) + "\n";
    text += runs.empty() ? "  No run has been kept.\n"
                         : fmt::format("  {}\n", command) +
                               fmt::format(Row::layout, "Started", "Order", "Off node",
                                           "In launch order", "MPI time", "Wall time", "");
    for (const RunRecord& run : runs) {
      const Row row{run};
      listed.push_back(row.json());
      text += row.text();
    }
    const std::optional<Hold> hold = job.hold();
    if (hold)
      text += fmt::format("  Held in launch order: {}.\n", printable(reason_for(*hold, job)));
    jobs.push_back({{"name", job.name()},
                    {"command", command},
                    {"ranks", job.ranks()},
                    {"held", hold ? Json(hold_names[static_cast<int>(*hold)]) : Json()},
                    {"runs", listed}});
    paragraphs.push_back(std::move(text));
  }
  if (paragraphs.empty())
    paragraphs.push_back(
        fmt::format("Nothing has been learnt in {}.\n", printable(options.profile)));
  fmt::print("{}", flags.json ? json_text({{"profile", options.profile}, {"jobs", jobs}})
                              : join(paragraphs, "\n"));
  return exit_ok;
}

}  // namespace toporank
