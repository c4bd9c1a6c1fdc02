#include "runs/workload.hpp"

#include <unistd.h>

#include <fstream>

#include "formats/graph_file.hpp"
#include "formats/layout_file.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/choice.hpp"
#include "runs/job_folder.hpp"
#include "runs/recording.hpp"
#include "runs/run_file.hpp"
#include "runs/stored_run.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

template <class Number>
std::vector<Number> parse_list(std::string_view text, std::string_view flag) {
  std::vector<Number> numbers;
  if (text.empty()) return numbers;
  const std::string lowered = lower(text);
  for (const auto item : split(lowered, lowered.find(',') == std::string::npos ? 'x' : ',')) {
    const auto number = parse_number<Number>(item);
    if (!number) fail(Fault::usage, "{}: {} is not a whole number in range", flag, excerpt(item));
    numbers.push_back(*number);
  }
  return numbers;
}

/// "star", "box:2", "lines", or offsets such as "1,0=4;0,1=4;1,1".
Stencil parse_stencil(const WorkloadFlags& flags, const std::vector<int>& sides) {
  const auto weights = parse_list<Weight>(flags.weights, "--weights");
  const std::string text = lower(flags.stencil);
  const auto name_and_radius = split(text, ':');
  const std::string_view name = name_and_radius.front();
  const int radius =
      name_and_radius.size() == 1 ? 1 : parse_number<int>(name_and_radius.back()).value_or(0);
  const int dimensions = static_cast<int>(sides.size());
  if (name == "star") return star_stencil(dimensions, radius, weights);
  if (name == "box") return box_stencil(dimensions, radius, weights);
  if (text == "lines") return lines_stencil(sides, weights);
  if (text.find_first_of("0123456789-+") != 0 || !weights.empty()) {
    fail(Fault::usage,
         "--stencil: {} is not star[:RADIUS], box[:RADIUS], lines, or offsets with their own "
         "weights such as '1,0=4;0,1=4;1,1=1'",
         excerpt(text));
  }
  Stencil stencil;
  for (const std::string_view offset : words(text, "; ")) {
    const auto parts = split(offset, '=');
    const auto weight = parse_list<Weight>(parts.size() == 1 ? "1" : parts.back(), "--stencil");
    if (parts.size() > 2 || weight.size() != 1) {
      fail(Fault::usage, "--stencil: {} is not OFFSET=WEIGHT", excerpt(offset));
    }
    stencil.push_back({parse_list<int>(parts.front(), "--stencil"), weight.front()});
  }
  return stencil;
}

Workload grid_workload(const WorkloadFlags& flags) {
  const auto sides = parse_list<int>(flags.grid, "--grid");
  auto periods = parse_list<int>(flags.periods, "--periods");
  if (periods.size() <= 1) periods.assign(sides.size(), periods.empty() ? 0 : int{periods.front()});
  if (periods.size() != sides.size()) {
    fail(Fault::usage, "--periods has {} entries for {} dimensions", periods.size(), sides.size());
  }
  Grid grid(sides, {periods.begin(), periods.end()}, parse_stencil(flags, sides));
  return {.traffic = Traffic(std::move(grid)),
          .name = fmt::format("{} {}", flags.grid, printable(flags.stencil)),
          .format = "grid"};
}

/// The run that `toporank place` would go by.
Workload newest_run_of(JobFolder job) {
  History history = History::of(job.recent_runs());
  if (history.runs.empty())
    fail(Fault::input, "{}: no run of this job has been kept{}", printable(job.name()),
         job.damage().empty() ? "" : "; " + job.damage());
  Workload workload = Workload::of(std::move(history.runs.front()), job.name());
  workload.reading = job.damage();
  return workload;
}

/// By its first word, since a copy may have any name. A pipe could not be read again.
bool is_run(const fs::path& path) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? path / run_file_name : path;
  if (!fs::is_regular_file(file, ignored)) return false;
  std::string start(run_format_name.size() + 1, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return trim(start) == run_format_name;
}

}  // namespace

Workload Workload::of(RunRecord run, std::string_view name, std::optional<RankLayout> bindings) {
  const bool is_learnt = !bindings;
  if (is_learnt && run.header.nodes.empty())
    fail(Fault::input, "{}: the run does not tell its nodes", printable(name));
  Workload workload{.traffic = traffic_of(run),
                    .name = printable(name),
                    .format = is_learnt ? "learnt job" : "recording",
                    .recorded = is_learnt ? run.launch_layout() : std::move(bindings),
                    .is_learnt = is_learnt,
                    .bytes_per_weight = run.is_declared ? 0.0 : 1.0};
  workload.run = std::move(run);
  return workload;
}

std::string path_of_graph(const std::string& graph, const Options& options) {
  std::error_code ignored;
  // Open MPI's monitoring files go by their prefix.
  if (graph.empty() || graph == "-" || fs::exists(graph + ".0.prof", ignored) ||
      !options.has_profile())
    return graph;
  const bool is_there = fs::exists(graph, ignored);
  // A job is named after its program, which is often in the same directory.
  const bool is_program = fs::is_regular_file(graph, ignored) && access(graph.c_str(), X_OK) == 0;
  if (is_there && !is_program) return graph;
  const std::string name = is_program ? fs::path(graph).filename().string() : graph;
  if (JobFolder::may_name_one(name, options.profile))
    return JobFolder::named(name, options.profile).path();
  if (!is_there && graph.find('/') == std::string::npos) {
    fail(Fault::input,
         "{}: No such file or directory, and no such learnt job in {}; 'toporank status' lists "
         "those",
         printable(graph), printable(options.profile));
  }
  return graph;
}

std::optional<Workload> load_run(const std::string& path) {
  if (auto job = JobFolder::at(path)) return newest_run_of(std::move(*job));
  if (is_recording(path)) return read_recording(path);
  if (const std::vector<JobFolder> jobs = JobFolder::all_in(path); !jobs.empty()) {
    fail(Fault::usage, "{}: it is a profile; name one of its jobs, such as {}", printable(path),
         printable(jobs.front().path().string()));
  }
  if (!is_run(path)) return std::nullopt;
  // The rest of a recording tells the ranks' CPUs.
  const fs::path folder = fs::absolute(path).parent_path();
  if (fs::path(path).filename() == run_file_name && is_recording(folder))
    return read_recording(folder);
  std::optional<RunRecord> run = read_run(path);
  if (!run) fail(Fault::input, "{}: not all of its ranks have left a snapshot", printable(path));
  return Workload::of(std::move(*run), path);
}

Workload load_workload(const WorkloadFlags& flags) {
  Workload workload = load_workload_as_it_stands(flags);
  if (!workload.question.empty()) fail(Fault::input, "{}:1: {}", workload.name, workload.question);
  return workload;
}

Workload load_workload_as_it_stands(const WorkloadFlags& flags) {
  if (!flags.given()) fail(Fault::usage, "give the traffic with --graph FILE or --grid SHAPE");
  if (!flags.grid.empty()) return grid_workload(flags);
  if (std::optional<Workload> run = load_run(flags.graph)) {
    if (flags.ranks > 0 && flags.ranks != run->traffic.vertex_count()) {
      fail(Fault::input,
           "{}: it was recorded with {} ranks, and says nothing of a job of {}; record one of that "
           "size",
           run->name, run->traffic.vertex_count(), flags.ranks);
    }
    return std::move(*run);
  }
  GraphFile file = read_graph(flags.graph, flags.graph_format, flags.columns);
  if (flags.ranks > 0 && flags.ranks < file.graph.vertex_count()) {
    fail(Fault::input, "{}: it has {} ranks, more than --ranks {}", printable(flags.graph),
         file.graph.vertex_count(), flags.ranks);
  }
  Traffic traffic = file.on_the_wire ? Traffic(std::move(file.graph), std::move(*file.on_the_wire))
                                     : Traffic(std::move(file.graph));
  if (flags.ranks > traffic.vertex_count()) traffic = traffic.padded(flags.ranks);
  return {.traffic = std::move(traffic),
          .unit = file.unit,
          .name = printable(flags.graph),
          .format = file.format,
          .bytes_per_weight = file.bytes_per_weight,
          .reading = file.reading,
          .question = file.question};
}

Workload check_job_traffic(const WorkloadFlags& flags) {
  if (flags.graph == "-") fail(Fault::usage, "a job's traffic cannot come from standard input");
  if (!flags.graph.empty() && !flags.grid.empty())
    fail(Fault::usage, "give the job's traffic as a graph or as a grid, not as both");
  return load_workload(flags);
}

Traffic load_traffic_for(int ranks, const WorkloadFlags& flags) {
  Workload workload = check_job_traffic(flags);
  const int given = workload.traffic.vertex_count();
  if (given == ranks) return std::move(workload.traffic);
  if (given > ranks || workload.format != "edge list")
    fail(Fault::input, "{} has {} ranks, but the job has {}",
         flags.grid.empty() ? workload.name : "the grid " + printable(flags.grid), given, ranks);
  return workload.traffic.padded(ranks);
}

}  // namespace toporank
