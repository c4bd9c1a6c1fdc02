#include "pmpi/lifecycle.hpp"

#include <climits>

#include "calls/inside.hpp"
#include "count/census.hpp"
#include "count/gather_run.hpp"
#include "count/monitor.hpp"
#include "count/traffic_counter.hpp"
#include "hardware/own_cpus.hpp"
#include "io/job_protocol.h"
#include "io/output_files.hpp"
#include "loader/objects.h"
#include "place/failure_mark.hpp"
#include "place/library_symbols.hpp"
#include "place/placed_world.hpp"
#include "place/placing.hpp"
#include "pmpi/roll_call.hpp"
#include "pmpi/sessions.hpp"
#include "reorder/constructors.hpp"
#include "runs/closing_line.hpp"
#include "runs/receipt.hpp"
#include "runs/recording.hpp"
#include "runtime/announce.hpp"
#include "runtime/world.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

constexpr const char* is_awaited = "whether the toporank command awaits the job";

/// What a process knows before MPI_Init, and what that leaves for the rest of the run.
struct Run {
  Command command = Command::of_this_process();
  Options options = options_or_defaults(MPI_INFO_NULL);
  std::optional<Launch> launch;  ///< If it is to be placed.

  bool has_begun = false;
  bool is_counted = false;
  Census census;
  WorldDecision decision;
  fs::path snapshots;                   ///< Absolute, since the program may change its directory.
  std::optional<ReceiptEntry> receipt;  ///< On the root.
};

/// Never destroyed, since a program may call MPI_Finalize while it exits.
Run* this_run = nullptr;

/// Why this job is not even watched, or null.
const char* reason_to_stand_by(const Options& options, int ranks) {
  if (options.mode == Mode::record) return nullptr;
  if (options.mode == Mode::off) return "mode is off";
  if (options.mode == Mode::scramble) return "mode is scramble, which only permutes roles";
  if (ranks == 1) return "the job has only one rank";
  const bool has_order = options.workload.given() || std::getenv(TOPORANK_SCRAMBLE_VARIABLE);
  return options.has_profile() || has_order ? nullptr : "profile is none";
}

/// Collective. The root's path, for all.
fs::path shared_path(const Channel& world, const fs::path& of_root) {
  std::array<char, PATH_MAX> path{};
  of_root.native().copy(path.data(), path.size() - 1);
  // Sending room for the longest path to every rank would be a third of MPI_Init's traffic.
  constexpr int usual = 256;
  complete(PMPI_Ibcast, path.data(), usual, MPI_CHAR, 0, world.comm());
  if (path[usual - 1] != '\0')
    complete(PMPI_Ibcast, &path[usual], PATH_MAX - usual, MPI_CHAR, 0, world.comm());
  return path.data();
}

/// A folder that cannot be written is told of at the end of the run.
fs::path begin_snapshots_in_profile(const Census& census) try {
  return census.folder ? census.folder->begin_run(census.header) : "";
} catch (const std::exception&) {
  return "";
}

/// Collective. Throws on all ranks or on none.
void start_task(const Channel& world, Run& run) {
  const Options& options = run.options;
  const Agreement agreement = agree(
      world, MPI_INFO_NULL, false,
      [&](const Options& /*checked*/) {
        return std::vector<Claim>{{"whether there is a profile or traffic to place for",
                                   !reason_to_stand_by(options, world.size())},
                                  {"whether to place the job", is_asked_to_place()},
                                  {is_awaited, std::getenv(TOPORANK_RECEIPT_VARIABLE) != nullptr,
                                   Claim::Difference::allowed}};
      },
      [&](Ballot& ballot) { roll_call(world, ballot, options.verbose > 0); });
  if (!agreement.disagreement.empty()) throw MpiFailure(MPI_ERR_ARG, agreement.disagreement);
  if (const char* reason = reason_to_stand_by(options, world.size())) {
    run.decision.reason = reason;
    return;
  }
  Census& census = run.census = take_census(world, run.command, options);
  if (options.verbose > 1 && !census.header.nodes.empty()) {
    say(fmt::format("MPI_Init: {} ranks on {} nodes{}", world.size(),
                    std::ranges::max(census.header.nodes) + 1,
                    census.folder ? ", in the profile as " + census.folder->name() : ""));
  }
  if (run.launch) {
    const PlacedJob job{census.place, census.header, census.folder,
                        run.receipt ? run.receipt->earlier_jobs() : 0};
    run.decision = place_world(world, std::move(*run.launch), job, options);
    run.decision.describe_in(census.header, options);
  }
  if (options.mode == Mode::record) {
    const RankLayout layout = locate(world, true);
    world.together(Phase::agree, [&] {
      if (world.is_root()) run.snapshots = begin_recording(options.output, census.header, layout);
    });
    run.snapshots = shared_path(world, run.snapshots);
  } else if (options.asks_to_place() || agreement.any_says(is_awaited, true)) {
    // Only then: a site's file system would not bear snapshots of all its jobs.
    run.snapshots = shared_path(world, begin_snapshots_in_profile(census));
  }
  if (placed_world::is_placed()) {
    const bool is_trial = std::getenv(TOPORANK_TRIAL_VARIABLE) != nullptr;
    failure_mark::arm(is_trial ? "" : run.snapshots, world.rank(), options.verbose > 0);
  }
  run.is_counted = true;
  traffic_counter::start(world.comm(), census.header.style, census.place.rank == 0);
  monitor::start(world.size(), census.place, run.snapshots);
}

void begin_run(const Channel& world, Run& run) {
  const IgnoredSignal ignored(SIGXFSZ);
  run.has_begun = true;
  if (world.is_root()) run.receipt.emplace();
  expect_closing_line();
  const Mode mode = run.options.mode;
  try {
    start_task(world, run);
    if (has_world() && run.options.constructors == Constructors::all && mode != Mode::off &&
        mode != Mode::record)
      locate_world_for_maps();
  } catch (const MpiFailure& failure) {
    run.decision.reason = failure.what();
    // Now, and whatever the verbosity, so that the user can end a job that is run for nothing.
    if (mode == Mode::record && world.is_root())
      say(fmt::format("nothing will be recorded: {}", failure.what()));
  }
  if (run.receipt)
    run.receipt->note({JobNote::Stage::running, placed_world::is_placed(), run.snapshots});
}

/// Collective. Only the root's result is filled.
Conclusion finish_task(const Run& run, MPI_Comm all) {
  if (!run.is_counted) return {"left alone: " + run.decision.reason};
  const ErrorsReturn errors_return(all);
  const Channel world(all);
  if (run.options.mode == Mode::record)
    return {record_run(world, run.census.header, run.snapshots)};
  const RunRecord record = gather_run(world, run.census.header, run.options.max_edges);
  if (!world.is_root()) return {};
  return conclude(record, run.decision, run.census.folder, run.snapshots, run.options,
                  name_of_this_mpi());
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. So this runs after the
/// program's own callbacks, whose traffic counts, and while all of MPI still works.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  end_run(MPI_COMM_WORLD);
  return MPI_SUCCESS;
}

/// A job that another has spawned is left to itself.
void when_mpi_has_started(int status) {
  MPI_Comm parent = MPI_COMM_NULL;
  if (status != MPI_SUCCESS || this_run->has_begun ||
      PMPI_Comm_get_parent(&parent) != MPI_SUCCESS || parent != MPI_COMM_NULL)
    return;
  const ErrorsReturn errors_return(MPI_COMM_WORLD);
  begin_run(Channel(MPI_COMM_WORLD), *this_run);
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
}

}  // namespace

bool is_asked_to_place() {
  static const bool is_asked = [] {
    const Options options = options_or_defaults(MPI_INFO_NULL);
    return options.asks_to_place() || options.mode == Mode::advise;
  }();
  return is_asked;
}

bool has_run() { return this_run && this_run->has_begun; }

int initialise_with(const std::function<int()>& init, const void* next) {
  // One of MPI's two calls may make the other.
  if (Inside::now() || this_run) return init();
  const Inside inside;
  this_run = new Run;
  if (is_asked_to_place()) {
    this_run->launch = Launch::observe(this_run->command.digest(), sessions::were_opened());
    if (object_at(next) != mpi_library()) hook_mpis_own_init(when_mpi_has_started);
  }
  const std::vector<int> programs_threads = own_threads();
  const int status = init();
  when_mpi_has_started(status);
  ignore_threads_besides(programs_threads);
  return status;
}

void begin_run_without_world(MPI_Comm all) {
  this_run = new Run;
  this_run->decision.reason =
      "the program uses only MPI sessions, which are counted but not placed";
  this_run->decision.needs_launcher = true;
  begin_run(Channel(all), *this_run);
}

void end_run(MPI_Comm all) {
  const Inside inside;
  const IgnoredSignal ignored(SIGXFSZ);
  const Run& run = *this_run;
  const bool records = run.options.mode == Mode::record;
  // A recording that could not begin has said so already.
  bool is_told = run.options.verbose > 0 && (run.is_counted || !records);
  Conclusion end;
  try {
    end = finish_task(run, all);
  } catch (const std::exception& error) {
    is_told |= records;
    end.line = fmt::format(
        "{}: {}", records ? "the recording was not written" : "nothing was learnt", error.what());
  }
  if (!run.receipt) return;
  const auto stage = end.is_only_learnt ? JobNote::Stage::watched : JobNote::Stage::told;
  const bool is_noted = run.receipt->note({stage, placed_world::is_placed(), end.run_file});
  if (is_told && !(is_noted && end.is_only_learnt)) say(end.line);
}

}  // namespace toporank
