#include "pmpi/sessions.hpp"

#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "calls/inside.hpp"
#include "io/job_protocol.h"
#include "pmpi/lifecycle.hpp"
#include "runtime/channel.hpp"
#include "runtime/world.hpp"

namespace toporank::sessions {
namespace {

std::atomic<bool> has_opened{false};

/// What mpi://WORLD was, the last time that the first thread asked for it.
struct {
  std::array<char, sizeof(void*)> session{};
  size_t handle_size = 0;
  int size = 0;
  int rank = 0;
} world;

MPI_Comm counted = MPI_COMM_NULL;

/// Other threads may make their communicators in another order on each rank.
bool may_begin_run() {
  return !Inside::now() && syscall(SYS_gettid) == getpid() && !has_run() && !has_world();
}

}  // namespace

bool were_opened() { return has_opened; }

void note_opening() {
  if (!Inside::now() && !has_opened.exchange(true) && !has_run()) mark_receipt(TOPORANK_IN_SESSION);
}

void note_group(std::string_view session, const char* pset, MPI_Group group) {
  if (strcasecmp(pset, "mpi://WORLD") != 0 || !may_begin_run()) return;
  world.handle_size = session.copy(world.session.data(), world.session.size());
  PMPI_Group_size(group, &world.size);
  PMPI_Group_rank(group, &world.rank);
}

void note_communicator(MPI_Comm comm) try {
  if (!may_begin_run() || Channel(comm).size() != world.size) return;
  const Inside inside;
  counted = private_split(comm, 0, world.rank).release();
  begin_run_without_world(counted);
} catch (const MpiFailure&) {
  // The program's own communicator is as good as ever.
}

void note_closing(const void* session) {
  if (counted == MPI_COMM_NULL ||
      std::memcmp(session, world.session.data(), world.handle_size) != 0)
    return;
  end_run(counted);
  PMPI_Comm_free(&counted);
}

}  // namespace toporank::sessions
