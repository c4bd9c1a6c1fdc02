// MPI_Init, MPI_Pcontrol and MPI_Finalize.
#include "pmpi/lifecycle.hpp"

#include <map>
#include <numeric>

#include "pmpi/guard.hpp"
#include "pmpi/interpose.hpp"
#include "pmpi/recorder.hpp"
#include "pmpi/recording.hpp"
#include "runtime/agreement.hpp"
#include "runtime/announce.hpp"
#include "runtime/locate.hpp"

namespace toporank {
namespace {

/// Written once, inside MPI_Init.
const RankLayout* world_layout = nullptr;

void set_up() {
  const Inside inside;
  const Channel world(MPI_COMM_WORLD);
  Agreement agreement;
  const Options& options = agreement.options;
  try {
    // Even with nothing to set up here: other ranks may have other options, and wait for this one.
    agree(
        world, MPI_INFO_NULL, [] { return std::vector<Claim>{}; }, agreement);
    if (!agreement.disagreement.empty()) throw MpiFailure(MPI_ERR_ARG, agreement.disagreement);
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (options.mode == Mode::record && parent == MPI_COMM_NULL) begin_recording(world, options);
    if (options.constructors != Constructors::all || options.mode == Mode::off ||
        options.mode == Mode::record)
      return;
    const OwnedComm private_comm = private_split(MPI_COMM_WORLD);
    const Channel channel(private_comm.get());
    auto layout = std::make_unique<RankLayout>(locate(channel));
    channel.broadcast(Phase::locate, *layout);
    world_layout = layout.release();
  } catch (const MpiFailure& failure) {
    if (world.is_root()) announce_problem(options, "no rank will move: ", failure.what());
  }
}

int initialise(auto& call) {
  require_own_mpi();
  const int status = call.forward();
  if (status == MPI_SUCCESS) set_up();
  return status;
}

int finalise(Call<decltype(PMPI_Finalize)>& call) {
  {
    const Inside inside;
    guard::finish();
    if (recorder::is_on()) {
      const OwnedComm private_comm = private_split(MPI_COMM_WORLD);
      end_recording(Channel(private_comm.get()));
    }
  }
  return call.forward();
}

int control(int level, void* next) {
  recorder::pause(level == 0);
  return reinterpret_cast<decltype(&PMPI_Pcontrol)>(next)(level);
}

}  // namespace

std::optional<RankLayout> known_layout(MPI_Comm comm) {
  if (!world_layout) return std::nullopt;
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

  // Nodes are numbered as locate() would number them, so that both give one placement.
  RankLayout layout;
  std::map<int, int> renumbered;
  for (const int rank : world_ranks) {
    if (rank == MPI_UNDEFINED) return std::nullopt;
    int& node = layout.seats.emplace_back(world_layout->seats[rank]).site.node;
    const auto [entry, is_new] = renumbered.try_emplace(node, renumbered.size());
    if (is_new) layout.nodes.push_back(world_layout->nodes[node]);
    node = entry->second;
  }
  return layout;
}

}  // namespace toporank

TOPORANK_REPLACE(MPI_Init, 2, toporank::initialise)
TOPORANK_REPLACE(MPI_Init_thread, 4, toporank::initialise)
TOPORANK_REPLACE(MPI_Finalize, 0, toporank::finalise)
#if HAVE_SESSIONS
TOPORANK_REPLACE(MPI_Session_init, 3, [](auto& started) {
  toporank::require_own_mpi();
  return started.forward();
})
#endif

// Variadic, so it has no place in the macros; only the level is passed on.
extern "C" [[gnu::visibility("default")]] int PMPI_Pcontrol(const int level, ...) {
  return toporank::control(level, toporank::library_symbol("PMPI_Pcontrol"));
}

extern "C" [[gnu::visibility("default")]] int MPI_Pcontrol(const int level, ...) {
  void* const profiler = toporank::profiler_symbol("PMPI_Pcontrol");
  return toporank::control(level, profiler ? profiler : toporank::library_symbol("PMPI_Pcontrol"));
}
