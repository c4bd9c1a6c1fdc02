// `toporank map` and `toporank score`.
#include <nlohmann/json.hpp>

#include <filesystem>

#include "advice/diagnosis.hpp"
#include "cli/commands.hpp"
#include "cli/html_report.hpp"
#include "cli/progress.hpp"
#include "formats/layout_file.hpp"
#include "formats/slots.hpp"
#include "hardware/own_cpus.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr int max_threads_by_default = 16;

struct Inputs {
  Workload workload;
  Allocation allocation;
};

Inputs load(const AdviceFlags& flags, const Options& options) {
  const Progress progress("reading");
  Workload workload = load_workload(flags.workload);
  const int ranks = workload.traffic.vertex_count();
  Allocation allocation =
      Allocation::resolve(flags.machine, workload.recorded, options.switches, ranks);
  if (ranks > allocation.slot_count()) {
    fail(Fault::input, "{}: its {} ranks are more than the machine's {} slots", workload.name,
         ranks, allocation.slot_count());
  }
  return {std::move(workload), std::move(allocation)};
}

void write_sparing_inputs(const std::vector<OutputFile>& files, const AdviceFlags& flags,
                          const Options& options) {
  namespace fs = std::filesystem;
  std::vector<fs::path> taken{flags.workload.graph,
                              fs::path(flags.workload.graph) / traffic_file_name,
                              fs::path(flags.workload.graph) / ranks_file_name,
                              fs::path(flags.workload.graph) / messages_file_name,
                              fs::path(flags.workload.graph) / run_file_name,
                              flags.machine.hostfile,
                              flags.machine.node,
                              flags.placement,
                              options.switches};
  for (const OutputFile& file : files) {
    std::error_code ignored;
    for (const fs::path& other : taken) {
      if (other != file.path && !fs::equivalent(other, file.path, ignored)) continue;
      fail(Fault::usage, "{} is already an input or an output; choose another name",
           printable(file.path));
    }
    taken.emplace_back(file.path);
  }
  write_files(files);
}

std::string verdict_of(const Advice& advice) {
  const Comparison& comparison = advice.comparison;
  if (advice.plan.verdict == Verdict::moved) {
    return fmt::format("{}: move {} of {} ranks", advice.plan.reason(), comparison.moved(),
                       comparison.slots.size());
  }
  if (!advice.lost.empty()) return "this launcher's file can do no better than launch order";
  return advice.plan.verdict == Verdict::already_best
             ? advice.plan.reason()
             : "keep launch order: " + advice.plan.reason();
}

std::string verdict_of(const Comparison& comparison, Goal goal) {
  if (goal == Goal::time && comparison.after.least_speedup < 0.995 &&
      comparison.after.speedup > 1) {
    return fmt::format(
        "the exchange is predicted to be slower than in launch order on some networks, down to "
        "{:.2f} times as fast",
        comparison.after.least_speedup);
  }
  if (goal == Goal::time) {
    return fmt::format("the exchange is predicted to run {:.2f} times as fast as in launch order",
                       comparison.after.speedup);
  }
  if (comparison.gain == 0) return "it costs the same as launch order";
  return fmt::format("it costs {:.1f}% {} than launch order", 100 * std::abs(comparison.gain),
                     comparison.gain > 0 ? "less" : "more");
}

std::string text_of(const Summary& summary, const Outcome& outcome) {
  std::string text = summary.text() + fmt::format("Verdict  {}\n", outcome.verdict);
  for (const std::string& note : outcome.notes) text += fmt::format("Note     {}\n", note);
  return text;
}

}  // namespace

int map_command(const AdviceFlags& flags, const Options& options) {
  const bool as_slots = flags.format.empty() || lower(flags.format) == "slots";
  const Launcher* launcher = as_slots ? nullptr : &launcher_named(flags.format);
  if (launcher && flags.output == "-")
    fail(Fault::usage, "a launcher needs a file, not --output -");
  const auto [workload, allocation] = load(flags, options);
  if (launcher && launcher->names_hosts) check_host_names(allocation.nodes());

  const int cores = static_cast<int>(own_cpus().size());
  ThreadWorkers workers(flags.threads > 0 ? flags.threads
                                          : std::clamp(cores, 1, max_threads_by_default));
  std::optional<Progress> progress(
      std::in_place, fmt::format("placing {} ranks", workload.traffic.vertex_count()));
  const Advice advice = advise(workload.traffic, allocation, launcher, options, workers);
  progress.reset();
  const SlotList& slots = advice.comparison.slots;
  const Summary summary{workload, allocation, advice.comparison};

  Outcome outcome{verdict_of(advice), "", diagnose(workload, advice.comparison.after.speedup)};
  if (advice.plan.moved > 0 &&
      advice.comparison.after.times.flat() >= advice.comparison.before.times.flat() &&
      options.objective == Goal::time)
    outcome.notes.emplace_back(
        "The gain is on the switches' uplinks, and not on the nodes' own links.");
  if (!advice.lost.empty()) outcome.notes.push_back(advice.lost);
  std::vector<OutputFile> files;
  const bool slots_to_stdout =
      as_slots && (flags.output == "-" || (flags.output.empty() && !flags.format.empty()));
  if (launcher) {
    const std::string path = flags.output.empty() ? launcher->default_path : flags.output;
    const AdviceFile stored{
        allocation.layout(allocation.baseline()), allocation.layout(slots),
        workload.run ? saving(summary.wire_bytes(allocation.baseline()), summary.wire_bytes(slots))
                     : saving(advice.comparison.before.off_node, advice.comparison.after.off_node)};
    LaunchFiles launch = launcher->write({stored.advised, slots, path});
    if (!launch.caveat.empty()) outcome.notes.push_back(launch.caveat);
    files = std::move(launch.files);
    files.push_back({path + ".advice.json", advice_file_text(stored)});
    outcome.launch =
        launch.command + " " + (flags.program.empty() ? "./app" : path_word(flags.program));
    if (launcher->names_hosts && !allocation.caveat().empty())
      outcome.notes.push_back(allocation.caveat());
  } else if (!flags.output.empty() && !slots_to_stdout) {
    files.push_back({flags.output, slots_text(slots)});
  }
  if (!flags.report.empty()) files.push_back({flags.report, report_html(summary, outcome)});
  write_sparing_inputs(files, flags, options);

  std::vector<std::string> written;
  for (const OutputFile& file : files) written.push_back(printable(file.path));
  if (flags.json) {
    Json json = summary.json();
    json.update({{"verdict", outcome.verdict},
                 {"mapper", advice.plan.mapper},
                 {"cpu_seconds", advice.plan.cpu_seconds},
                 {"longest_path_seconds", advice.plan.path_seconds},
                 {"files", written},
                 {"launch", outcome.launch},
                 {"notes", outcome.notes}});
    if (slots_to_stdout) json["placement"] = slots;
    fmt::print("{}", json_text(json));
    return exit_ok;
  }
  std::string text = text_of(summary, outcome);
  text +=
      fmt::format("Mapper   {}, {:.3f} s of CPU\n", advice.plan.mapper, advice.plan.cpu_seconds);
  if (!written.empty()) text += fmt::format("Wrote    {}\n", join(written, ", "));
  if (launcher) text += fmt::format("Launch   {}\n", outcome.launch);
  if (slots_to_stdout) fmt::print("{}", slots_text(slots));
  fmt::print(slots_to_stdout ? stderr : stdout, "{}", text);
  return exit_ok;
}

int score_command(const AdviceFlags& flags, const Options& options) {
  const auto [workload, allocation] = load(flags, options);
  SlotList slots = flags.placement.empty()
                       ? allocation.baseline()
                       : read_slots(TextFile::read(flags.placement),
                                    workload.traffic.vertex_count(), allocation.slot_count());
  const Comparison comparison =
      Comparison::of(workload.traffic, allocation, std::move(slots), options);
  const Summary summary{workload, allocation, comparison};
  const Outcome outcome{verdict_of(comparison, options.objective), "",
                        diagnose(workload, comparison.after.speedup)};
  if (!flags.report.empty())
    write_sparing_inputs({{flags.report, report_html(summary, outcome)}}, flags, options);
  Json json = summary.json();
  json.update({{"verdict", outcome.verdict}, {"notes", outcome.notes}});
  fmt::print("{}", flags.json ? json_text(json) : text_of(summary, outcome));
  return exit_ok;
}

}  // namespace toporank
