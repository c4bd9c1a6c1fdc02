#include "pmpi/world/roll_call.hpp"

#include <algorithm>
#include <thread>

#include "io/job_protocol.h"
#include "runtime/announce.hpp"

namespace toporank {

void roll_call(const Channel& world, Ballot& ballot, NameFilter& names,
               std::chrono::nanoseconds init_time) {
  using namespace std::chrono_literals;
  // A rank without the drop-in may answer with a collective of its own, which spoils these words.
  constexpr std::array<std::uint64_t, 2> password{0x746f706f72616e6b, ~0x746f706f72616e6bULL};
  static struct {
    std::array<std::uint64_t, 2> password;
    Ballot ballot;
    std::array<std::uint64_t, NameFilter::small> names;
  } message;
  message = {password, ballot, {}};
  std::ranges::copy(names.words(), message.names.begin());
  // The lowest rank that is present runs out of patience first, and so speaks alone.
  const auto patience =
      20s + 4 * init_time + world.size() * 5ms + std::min(world.rank(), 16) * 500ms;
  bool all_present = false;
  try {
    MPI_Request request = MPI_REQUEST_NULL;
    check(PMPI_Iallreduce(MPI_IN_PLACE, &message, sizeof message / sizeof(std::uint64_t),
                          MPI_UINT64_T, MPI_BOR, world.comm(), &request));
    all_present = wait_politely(request, patience) && message.password == password;
  } catch (const MpiFailure&) {
    // Told below: that collective was of another size.
  }
  if (all_present) {
    ballot = message.ballot;
    std::ranges::copy(message.names, names.words().begin());
    return;
  }
  say("the job is stopped, since some of its ranks have not loaded libtoporank_pmpi.so. Give it to "
      "all ranks, as 'toporank run' does, or to none; a static program cannot load it");
  mark_receipt(TOPORANK_HAS_SPOKEN);
  std::this_thread::sleep_for(200ms);  // Launchers drop what they have not yet passed on.
  PMPI_Abort(world.comm(), 1);
}

}  // namespace toporank
