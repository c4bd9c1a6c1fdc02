#include "pmpi/lifecycle.hpp"

#include <map>
#include <numeric>

#include "io/job_protocol.h"
#include "io/output_files.hpp"
#include "model/text.hpp"
#include "pmpi/closing_line.hpp"
#include "pmpi/inside.hpp"
#include "pmpi/record/recording_writer.hpp"
#include "pmpi/record/traffic_counter.hpp"
#include "pmpi/world/placed_world.hpp"
#include "pmpi/world/placing.hpp"
#include "pmpi/world/rank_variables.hpp"
#include "pmpi/world/roll_call.hpp"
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
  fs::path recording;  ///< Absolute, since the program may change its directory.
  std::optional<RankLayout> layout;
};

/// Never destroyed, since a program may call MPI_Finalize while it exits.
const Run* this_run = nullptr;
std::atomic<bool> has_session{false};

std::string finish_task(const Run& run) {
  if (run.task == Run::Task::none) return "left alone: " + run.decision.reason;
  const OwnedComm private_comm = private_split(MPI_COMM_WORLD);
  const Channel world(private_comm.get());
  if (run.task == Run::Task::record) {
    const double bytes = write_recording(world, run.recording);
    return fmt::format("recorded {} among {} ranks in {}; 'toporank map' takes that folder",
                       byte_amount(bytes), world.size(), run.recording.string());
  }
  const RunTraffic traffic = gather_run_traffic(world, run.options.max_edges);
  return world.is_root() ? learn_and_sum_up(run.decision, traffic, world.size(), run.options) : "";
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. So this runs after the
/// program's own callbacks, whose traffic counts, and while all of MPI still works.
int at_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  const Inside inside;
  const SurviveSizeLimit survive;
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    const std::string line = finish_task(*this_run);
    if (rank == 0 && this_run->options.verbose > 0 && !this_run->has_told) say(line);
  } catch (const std::exception& error) {
    const bool records = this_run->task == Run::Task::record;
    if (rank == 0 && (records || this_run->options.verbose > 0)) {
      say(fmt::format("{}: {}", records ? "the recording was not written" : "nothing was learnt",
                      error.what()));
    }
  }
  if (rank == 0) remove_receipt();
  return MPI_SUCCESS;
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
void start_task(const Channel& world, const Launch& launch, const NameFilter& not_from_hosts,
                Run& run) {
  run.options = options_or_defaults(MPI_INFO_NULL);
  const Agreement agreement = agree(world, MPI_INFO_NULL, false, [](const Options& options) {
    return std::vector<Claim>{{"whether there is a profile or traffic to place for",
                               options.has_profile() || options.workload.given()}};
  });
  const Options& options = run.options;
  if (!agreement.disagreement.empty()) throw MpiFailure(MPI_ERR_ARG, agreement.disagreement);
  if (options.mode == Mode::record) {
    world.together(Phase::agree, [&] {
      run.recording = fs::absolute(options.output).lexically_normal();
      if (world.is_root()) prepare_recording(run.recording);
    });
    run.task = Run::Task::record;
  } else if (const char* reason = reason_to_stand_by(options, world.size())) {
    run.decision.reason = reason;
  } else {
    run.decision = place_world(world, launch, not_from_hosts, options);
    run.task = Run::Task::learn;
  }
  if (run.task != Run::Task::none) traffic_counter::start();
}

RankLayout locate_everywhere() {
  const Channel world(MPI_COMM_WORLD);
  RankLayout layout = locate(world);
  world.broadcast(Phase::locate, layout);
  return layout;
}

void set_up(const Launch& launch, std::chrono::nanoseconds init_time) {
  const SurviveSizeLimit survive;
  const Channel world(MPI_COMM_WORLD);
  NameFilter not_from_hosts;
  for (const Variable& variable : launch.start.variables) {
    if (!variable.is_from_host) not_from_hosts.add(variable.name);
  }
  roll_call(world, not_from_hosts, init_time);

  auto* run = new Run;
  run->launch_rank = world.rank();
  this_run = run;
  try {
    start_task(world, launch, not_from_hosts, *run);
    const Mode mode = run->options.mode;
    if (run->options.constructors == Constructors::all && mode != Mode::off && mode != Mode::record)
      run->layout = locate_everywhere();
  } catch (const MpiFailure& failure) {
    run->decision.reason = failure.what();
    // Now, and whatever the verbosity, so that the user can end a job that is run for nothing.
    run->has_told = run->options.mode == Mode::record;
    if (run->has_told && world.is_root())
      say(fmt::format("nothing will be recorded: {}", failure.what()));
  }
  if (world.is_root())
    mark_receipt(placed_world::is_placed() ? receipt_of_placed_job : receipt_of_running_job);
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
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

bool has_world() {
  int started = 0;
  int ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

int initialise_with(const std::function<int()>& init) {
  // One of MPI's two calls may make the other.
  if (Inside::now() || this_run) return init();
  const Inside inside;
  Launch launch;
  try {
    launch = {EarlyReads::observe(), StartConditions::observe(), LoadedCode::observe()};
    if (has_session) launch.obstacle = "an MPI session was opened before MPI_Init";
  } catch (const std::exception&) {
    launch.obstacle = "/proc does not tell how the process was started";
  }
  const auto began = std::chrono::steady_clock::now();
  const int status = init();
  MPI_Comm parent = MPI_COMM_NULL;
  if (status != MPI_SUCCESS || PMPI_Comm_get_parent(&parent) != MPI_SUCCESS) return status;
  if (parent != MPI_COMM_NULL) return status;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  set_up(launch, std::chrono::steady_clock::now() - began);
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  PMPI_Errhandler_free(&handler);
  return status;
}

int abort_job(int (*next)(MPI_Comm, int), MPI_Comm comm, int code) {
  int rank = 0;
  if (placed_world::is_placed() && PMPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS &&
      rank != this_run->launch_rank && this_run->options.verbose > 0) {
    say(fmt::format("rank {} calls MPI_Abort; MPI and the launcher know it as rank {}", rank,
                    this_run->launch_rank));
  }
  return next(comm, code);
}

void before_session() {
  if (Inside::now()) return;
  has_session = true;
  if (!has_world()) restore_rank_variables();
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
