#include "pmpi/roll_call.hpp"

#include <algorithm>

#include "io/job_protocol.h"
#include "runtime/announce.hpp"

namespace toporank {
namespace {

using namespace std::chrono_literals;

constexpr auto silent_wait = 20s;
constexpr auto longest_wait = 10min;
constexpr const char* remedy =
    "Give it to all ranks, as 'toporank run' does, or to none; a static program cannot load it";

bool wait_for_all(const Channel& world, MPI_Request& request, bool is_verbose) {
  if (wait_politely(request, silent_wait)) return true;
  // No rank knows which others are here, so a few speak, from different parts of the launch.
  const int rank = world.rank();
  if (is_verbose && (rank == 0 || rank == world.size() / 2 || rank == world.size() - 1)) {
    say(fmt::format(
        "rank {} has waited {} s in MPI_Init for ranks that are late or have not loaded "
        "libtoporank_pmpi.so, and will stop the job after {} minutes. {}",
        rank, silent_wait.count(), longest_wait.count(), remedy));
  }
  // The lowest rank that is present runs out of patience first, and so speaks alone.
  return wait_politely(request, longest_wait - silent_wait + std::min(rank, 16) * 500ms);
}

}  // namespace

void roll_call(const Channel& world, Ballot& ballot, bool is_verbose) {
  // A rank without the drop-in may answer with a collective of its own, which spoils these words.
  constexpr std::array<std::uint64_t, 2> password{0x746f706f72616e6b, ~0x746f706f72616e6bULL};
  static struct {
    std::array<std::uint64_t, 2> password;
    Ballot ballot;
  } message;
  message = {password, ballot};
  try {
    MPI_Request request = MPI_REQUEST_NULL;
    check(PMPI_Iallreduce(MPI_IN_PLACE, &message, sizeof message / sizeof(std::uint64_t),
                          MPI_UINT64_T, MPI_BOR, world.comm(), &request));
    if (wait_for_all(world, request, is_verbose) && message.password == password) {
      ballot = message.ballot;
      return;
    }
  } catch (const MpiFailure&) {
    // Told below: that collective was of another size.
  }
  say(fmt::format(
      "the job is stopped, since some of its ranks have not loaded libtoporank_pmpi.so. {}",
      remedy));
  mark_receipt(TOPORANK_HAS_SPOKEN);
  let_launcher_pass_on_output();
  PMPI_Abort(world.comm(), 1);
}

}  // namespace toporank
