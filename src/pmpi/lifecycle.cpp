#include "pmpi/lifecycle.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "hardware/own_cpus.hpp"
#include "io/job_protocol.h"
#include "io/output_files.hpp"
#include "model/text.hpp"
#include "pmpi/closing_line.hpp"
#include "pmpi/inside.hpp"
#include "pmpi/record/gather_run.hpp"
#include "pmpi/record/monitor.hpp"
#include "pmpi/record/recording_writer.hpp"
#include "pmpi/sessions.hpp"
#include "pmpi/world/placed_world.hpp"
#include "pmpi/world/placing.hpp"
#include "pmpi/world/roll_call.hpp"
#include "profile/receipt.hpp"
#include "runtime/agreement.hpp"
#include "runtime/announce.hpp"
#include "runtime/locate.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// What MPI_Init leaves for the rest of the run.
struct Run {
  enum class Task { none, learn, record };
  Task task = Task::none;
  int launch_rank = 0;
  bool has_told = false;
  Options options = default_options();
  WorldDecision decision;
  RunHeader header;
  fs::path snapshots;  ///< Absolute, since the program may change its directory.
  std::optional<RankLayout> layout;
  std::optional<ReceiptEntry> receipt;
};

/// Never destroyed, since a program may call MPI_Finalize while it exits.
const Run* this_run = nullptr;

std::string finish_task(const Run& run, MPI_Comm all) {
  if (run.task == Run::Task::none) return "left alone: " + run.decision.reason;
  const ErrorsReturn errors_return(all);
  const Channel world(all);
  FinalShare share = stop_counting(world);
  if (run.task == Run::Task::record) {
    // Its messages must not meet a receive that the program has left open.
    const OwnedComm private_comm = private_split(all);
    return write_recording(Channel(private_comm.get()), run.snapshots, run.header,
                           std::move(share));
  }
  RunRecord record = gather_run(world, std::move(share), run.options.max_edges);
  if (!world.is_root()) return "";
  record.header = run.header;
  return learn_and_sum_up(run.decision, record, run.snapshots, run.options);
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. So this runs after the
/// program's own callbacks, whose traffic counts, and while all of MPI still works.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  end_run(MPI_COMM_WORLD);
  return MPI_SUCCESS;
}

/// Open MPI has gone by node since release 5.
CollectiveStyle style_of_this_mpi() {
  std::vector<char> version(MPI_MAX_LIBRARY_VERSION_STRING + 1);
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  const std::string_view name(version.data());
  return name.starts_with("Open MPI v3") || name.starts_with("Open MPI v4")
             ? CollectiveStyle::by_rank
             : CollectiveStyle::by_node;
}

RunHeader header_for(const Channel& world, const StartConditions& start) {
  std::string arguments = start.arguments;
  std::replace(arguments.begin(), arguments.end(), '\0', ' ');
  return {world.size(), style_of_this_mpi(), std::time(nullptr), start.program + " " + arguments};
}

/// A folder that cannot be written is told of at the end of the run.
fs::path begin_learning(const Run& run) try {
  return run.decision.folder ? run.decision.folder->begin_run(run.header) : "";
} catch (const std::exception&) {
  return "";
}

bool may_be_threaded() {
  int level = MPI_THREAD_MULTIPLE;
  if (has_world()) PMPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

/// Why this job is neither learnt nor placed, or null.
const char* reason_to_stand_by(const Options& options, int ranks) {
  if (options.mode == Mode::off) return "mode is off";
  if (options.mode == Mode::scramble) return "mode is scramble, which only permutes roles";
  if (ranks == 1) return "the job has only one rank";
  if (!options.has_profile() && !options.workload.given()) return "profile is none";
  return nullptr;
}

/// Collective. Throws on all ranks or on none.
void start_task(const Channel& world, const Launch& launch, std::chrono::nanoseconds init_time,
                Run& run) {
  run.options = options_or_defaults(MPI_INFO_NULL);
  NameFilter not_from_hosts(launch.start, NameFilter::small);
  const Agreement agreement = agree(
      world, MPI_INFO_NULL, false,
      [](const Options& options) {
        return std::vector<Claim>{{"whether there is a profile or traffic to place for",
                                   options.has_profile() || options.workload.given()}};
      },
      [&](Ballot& ballot) { roll_call(world, ballot, not_from_hosts, init_time); });
  const Options& options = run.options;
  if (!agreement.disagreement.empty()) throw MpiFailure(MPI_ERR_ARG, agreement.disagreement);
  const bool records = options.mode == Mode::record;
  if (const char* reason = records ? nullptr : reason_to_stand_by(options, world.size())) {
    run.decision.reason = reason;
    return;
  }
  const PlaceOnNode place = place_on_node(world);
  run.header = header_for(world, launch.start);
  if (records) {
    std::error_code ignored;
    run.snapshots = begin_recording(world, fs::absolute(options.output, ignored).lexically_normal(),
                                    run.header);
  } else {
    run.decision = place_world(world, launch, place, not_from_hosts, options);
    run.decision.describe_in(run.header, options);
    run.snapshots = begin_learning(run);
  }
  run.task = records ? Run::Task::record : Run::Task::learn;
  traffic_counter::start(placed_world::in_place_of(world.comm()), run.header.style,
                         may_be_threaded());
  monitor::start(world, place, run.snapshots);
}

RankLayout locate_everywhere() {
  const Channel world(MPI_COMM_WORLD);
  RankLayout layout = locate(world);
  world.broadcast(Phase::locate, layout);
  return layout;
}

void begin_run(const Channel& world, const Launch& launch, std::chrono::nanoseconds init_time) {
  const SurviveSizeLimit survive;
  auto* run = new Run;
  run->launch_rank = world.rank();
  this_run = run;
  try {
    start_task(world, launch, init_time, *run);
    const Mode mode = run->options.mode;
    if (has_world() && run->options.constructors == Constructors::all && mode != Mode::off &&
        mode != Mode::record)
      run->layout = locate_everywhere();
  } catch (const MpiFailure& failure) {
    run->decision.reason = failure.what();
    // Now, and whatever the verbosity, so that the user can end a job that is run for nothing.
    run->has_told = run->options.mode == Mode::record;
    if (run->has_told && world.is_root())
      say(fmt::format("nothing will be recorded: {}", failure.what()));
  }
  if (world.is_root())
    run->receipt.emplace().note(
        {JobNote::Stage::running, placed_world::is_placed(), run->snapshots});
}

Launch observe_launch() try {
  return {EarlyReads::observe(), StartConditions::observe(), LoadedCode::observe(),
          sessions::were_opened() ? Obstacle::early_session : Obstacle::none};
} catch (const std::exception&) {
  return {{}, {}, {}, Obstacle::no_proc};
}

std::vector<int> world_ranks_of(MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  std::vector<int> ranks(Channel(comm).size());
  std::vector<int> world_ranks(ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, static_cast<int>(ranks.size()), ranks.data(), world,
                             world_ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return world_ranks;
}

}  // namespace

bool has_world() {
  int started = 0;
  int ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

bool has_run() { return this_run != nullptr; }

int initialise_with(const std::function<int()>& init) {
  // One of MPI's two calls may make the other.
  if (Inside::now() || this_run) return init();
  const Inside inside;
  const Launch launch = observe_launch();
  const std::vector<int> programs_threads = own_threads();
  const auto began = std::chrono::steady_clock::now();
  const int status = init();
  MPI_Comm parent = MPI_COMM_NULL;
  if (status != MPI_SUCCESS || PMPI_Comm_get_parent(&parent) != MPI_SUCCESS) return status;
  if (parent != MPI_COMM_NULL) return status;
  const ErrorsReturn errors_return(MPI_COMM_WORLD);
  begin_run(Channel(MPI_COMM_WORLD), launch, std::chrono::steady_clock::now() - began);
  ignore_threads_besides(programs_threads);
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
  return status;
}

int abort_job(int (*next)(MPI_Comm, int), MPI_Comm comm, int code) {
  int rank = 0;
  if (placed_world::is_placed() && PMPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS &&
      rank != this_run->launch_rank && this_run->options.verbose > 0) {
    say(fmt::format("rank {} calls MPI_Abort; MPI and the launcher know it as rank {}", rank,
                    this_run->launch_rank));
  }
  monitor::await_first_snapshot();
  return next(comm, code);
}

void begin_run_without_world(MPI_Comm all) {
  Launch launch = observe_launch();
  launch.obstacle = Obstacle::only_sessions;
  begin_run(Channel(all), launch, {});
}

void end_run(MPI_Comm all) {
  const Inside inside;
  const SurviveSizeLimit survive;
  const bool is_root = this_run->launch_rank == 0;
  try {
    const std::string line = finish_task(*this_run, all);
    if (is_root && this_run->options.verbose > 0 && !this_run->has_told) say(line);
  } catch (const std::exception& error) {
    const bool records = this_run->task == Run::Task::record;
    if (is_root && (records || this_run->options.verbose > 0))
      say(fmt::format("{}: {}", records ? "the recording was not written" : "nothing was learnt",
                      error.what()));
  }
  if (is_root) this_run->receipt->note({JobNote::Stage::told, placed_world::is_placed()});
}

bool reaches_another_job(MPI_Comm comm) {
  if (!has_world()) return false;
  const std::vector<int> ranks = world_ranks_of(comm);
  return std::find(ranks.begin(), ranks.end(), MPI_UNDEFINED) != ranks.end();
}

std::optional<RankLayout> known_layout(MPI_Comm comm) {
  if (!this_run || !this_run->layout) return std::nullopt;
  const RankLayout& world = *this_run->layout;
  // Nodes are numbered as locate() would number them, so that both give one placement.
  RankLayout layout;
  std::map<int, int> renumbered;
  for (const int rank : world_ranks_of(comm)) {
    if (rank == MPI_UNDEFINED) return std::nullopt;
    int& node = layout.bindings.emplace_back(world.bindings[rank]).location.node;
    const auto [entry, is_new] = renumbered.try_emplace(node, renumbered.size());
    if (is_new) layout.nodes.push_back(world.nodes[node]);
    node = entry->second;
  }
  return layout;
}

}  // namespace toporank
