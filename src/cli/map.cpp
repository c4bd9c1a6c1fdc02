// `toporank map` and `toporank score`.
#include <nlohmann/json.hpp>

#include <filesystem>

#include "advice/diagnosis.hpp"
#include "advice/given_placement.hpp"
#include "cli/commands.hpp"
#include "cli/deferred_signals.hpp"
#include "cli/html_report.hpp"
#include "cli/progress.hpp"
#include "formats/layout_file.hpp"
#include "formats/slots.hpp"
#include "hardware/own_cpus.hpp"
#include "io/input_guard.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "plan/explain.hpp"
#include "runs/learnt_command.hpp"

namespace toporank {
namespace {

constexpr int max_threads_by_default = 16;

struct Inputs {
  Workload workload;
  std::optional<PlacementInput> placement;
  Allocation allocation;
  Options options;  ///< With what the machine adds to the user's.
};

Inputs load(const AdviceFlags& flags, const Launcher* launcher, Options options,
            InputGuard& guard) {
  const Progress progress("reading");
  Workload workload = load_workload(flags.workload);
  const int ranks = workload.traffic.vertex_count();
  AllocationRequest request{flags.machine, workload.recorded, options.switches, ranks};
  std::optional<PlacementInput> placement;
  if (!flags.placement.empty()) {
    launcher = placement.emplace(flags.placement, flags.format, ranks).launcher();
    request.placed_hosts = placement->hosts();
  }
  // A list of hosts does not tell whose it is.
  if (launcher && (!placement || launcher->spreads_evenly))
    request.spreads_evenly = launcher->spreads_evenly;
  Allocation allocation = resolve_allocation(request);
  if (ranks > allocation.slot_count()) {
    fail(Fault::input, "{}: its {} ranks are more than the machine's {} slots{}", workload.name,
         ranks, allocation.slot_count(),
         workload.reading.empty() ? "" : "; it was read as " + workload.reading);
  }
  if (options.cards == 0) options.cards = allocation.terms().cards;

  guard.spare(flags.program);
  for (const char* suffix : {"", ".bind.sh", ".hosts"}) guard.spare(flags.placement + suffix);
  if (const char* node_file = std::getenv("PBS_NODEFILE")) guard.spare(node_file);
  for (const char* name : {traffic_file_name, messages_file_name, run_file_name, ranks_file_name})
    guard.spare(std::filesystem::path(flags.workload.graph) / name);
  return {std::move(workload), std::move(placement), std::move(allocation), std::move(options)};
}

void write_sparing_inputs(const std::vector<OutputFile>& files, const InputGuard& guard) {
  guard.check(files);
  const DeferredSignals until_nothing_is_half_written;
  write_files(files);
}

/// What a placement does to the time and the traffic, as a clause.
std::string effect_of(const Summary& summary) {
  const Score& before = summary.advice.plan.before;
  const Score& after = summary.advice.plan.after;
  std::string text = fmt::format(
      "the exchange is predicted to run {:.2f} times as fast as in launch order", after.speedup);
  if (after.least_speedup < 0.995 && after.speedup > 1)
    text += fmt::format(", but only {:.2f} times as fast on some networks", after.least_speedup);
  if (after.off_node == before.off_node) return text;
  return text + fmt::format(", and off-node traffic {} from {} to {}",
                            after.off_node < before.off_node ? "falls" : "rises",
                            summary.quantity(before.off_node), summary.quantity(after.off_node));
}

std::string verdict_of(const Advice& advice, const Summary& summary) {
  if (advice.plan.moved > 0)
    return fmt::format("move {} of {} ranks: {}", advice.plan.moved, advice.slots.size(),
                       effect_of(summary));
  if (!advice.lost.empty()) return "this launcher's file can do no better than launch order";
  switch (advice.plan.reason) {
    case Reason::given:
    case Reason::already_best: return "launch order is already best";
    case Reason::unlike_ranks:
      return "keep launch order: a better order would change the number of cores that a rank has";
    default: return "keep launch order: " + reason_clause(advice.plan);
  }
}

std::vector<std::string> notes_on(const Advice& advice, const Summary& summary,
                                  const Options& options) {
  std::vector<std::string> notes = summary.notes();
  if (advice.plan.moved > 0 && advice.plan.after.times.flat() >= advice.plan.before.times.flat() &&
      options.objective == Goal::time)
    notes.emplace_back("The gain is on the switches' uplinks, and not on the nodes' own links.");
  if (!advice.lost.empty()) notes.push_back(advice.lost);
  if (summary.allocation.terms().keeps_local_order) {
    notes.emplace_back(
        "The nodes have GPUs, which ranks may choose by local rank, so local rank k stays in the "
        "k-th place of its node. --gpus-per-rank 1 binds each rank next to a GPU; --gpus-per-rank "
        "0 says that the job uses none.");
  }
  return notes;
}

/// The launcher's files, and the advice file that `check` and `score` read.
LaunchFiles launch_files(const Launcher& launcher, const std::string& path,
                         const Summary& summary) {
  const Allocation& allocation = summary.allocation;
  const Advice& advice = summary.advice;
  const SlotList& slots = advice.slots;
  AdviceFile stored{
      allocation.layout(allocation.baseline()), allocation.layout(slots),
      summary.workload.run
          ? saving(summary.wire_bytes(allocation.baseline()), summary.wire_bytes(slots))
          : saving(advice.plan.before.off_node, advice.plan.after.off_node),
      launcher.name};
  LaunchFiles launch =
      launcher.write({stored.advised, slots, path, allocation.terms().binds_relatively,
                      allocation.terms().gpu_vendor});
  stored.file_digest = digest(launch.files.front().text);
  launch.files.push_back({path + advice_suffix, advice_file_text(stored)});
  return launch;
}

/// The end of the launch line.
std::string program_of(const AdviceFlags& flags, const Workload& workload,
                       std::vector<std::string>& notes) {
  if (!flags.program.empty()) return path_word(flags.program);
  if (!workload.is_learnt) return "./app";
  const std::string command = learnt_command(workload.run->header, workload.name);
  notes.emplace_back(
      command.empty()
          ? "Put your command in place of PROGRAM. The run does not tell it for certain, as when "
            "ranks have different commands, a word has a blank, or the job was renamed."
          : "The launch line ends in what the ranks ran. If a script or a link started that, as "
            "in a Python environment, put it back.");
  return command.empty() ? "PROGRAM" : command;
}

std::string text_of(const Summary& summary, const Outcome& outcome) {
  std::string text = summary.text() + fmt::format("Verdict  {}\n", outcome.verdict);
  for (const std::string& note : outcome.notes) text += fmt::format("Note     {}\n", note);
  return text;
}

}  // namespace

int map_command(const AdviceFlags& flags, const Options& given) {
  const bool as_slots = flags.format.empty() || lower(flags.format) == "slots";
  const Launcher* launcher = as_slots ? nullptr : &launcher_named(flags.format);
  if (launcher && flags.output == "-")
    fail(Fault::usage, "a launcher needs a file, not --output -");
  InputGuard guard;
  const auto [workload, no_placement, allocation, options] = load(flags, launcher, given, guard);
  if (launcher && launcher->names_hosts) check_host_names(allocation.nodes());

  const int cores = static_cast<int>(own_cpus().size());
  ThreadWorkers workers(flags.threads > 0 ? flags.threads
                                          : std::clamp(cores, 1, max_threads_by_default));
  std::optional<Progress> progress(
      std::in_place, fmt::format("placing {} ranks", workload.traffic.vertex_count()));
  const Advice advice = advise(workload.traffic, allocation, launcher, options, workers);
  progress.reset();
  const SlotList& slots = advice.slots;
  const Summary summary{workload, allocation, advice};

  Outcome outcome{verdict_of(advice, summary), "", notes_on(advice, summary, options)};
  std::vector<OutputFile> files;
  const bool slots_to_stdout =
      as_slots && (flags.output == "-" || (flags.output.empty() && !flags.format.empty()));
  if (launcher) {
    LaunchFiles launch = launch_files(
        *launcher, flags.output.empty() ? launcher->default_path : flags.output, summary);
    if (!launch.caveat.empty()) outcome.notes.push_back(launch.caveat);
    files = std::move(launch.files);
    outcome.launch = launch.command + " " + program_of(flags, workload, outcome.notes);
    if (launcher->names_hosts && !allocation.terms().caveat.empty())
      outcome.notes.push_back(allocation.terms().caveat);
  } else if (!flags.output.empty() && !slots_to_stdout) {
    files.push_back({flags.output, slots_text(slots)});
  }
  if (!flags.report.empty()) files.push_back({flags.report, report_html(summary, outcome)});
  write_sparing_inputs(files, guard);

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

int score_command(const AdviceFlags& flags, const Options& given) {
  InputGuard guard;
  const auto [workload, placement, allocation, options] = load(flags, nullptr, given, guard);
  SlotList slots = placement ? placement->slots_in(allocation) : allocation.baseline();
  const Advice advice = evaluate(workload.traffic, allocation, std::move(slots), options);
  const Summary summary{workload, allocation, advice};
  const Outcome outcome{effect_of(summary), "", summary.notes()};
  if (!flags.report.empty())
    write_sparing_inputs({{flags.report, report_html(summary, outcome)}}, guard);
  Json json = summary.json();
  json.update({{"verdict", outcome.verdict}, {"notes", outcome.notes}});
  fmt::print("{}", flags.json ? json_text(json) : text_of(summary, outcome));
  return exit_ok;
}

}  // namespace toporank
