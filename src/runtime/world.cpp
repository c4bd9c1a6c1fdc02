#include "runtime/world.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/channel.hpp"

namespace toporank {

bool has_world() {
  int started = 0;
  int ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  return started != 0 && ended == 0;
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

bool reaches_another_job(MPI_Comm comm) {
  if (!has_world()) return false;
  const std::vector<int> ranks = world_ranks_of(comm);
  return std::find(ranks.begin(), ranks.end(), MPI_UNDEFINED) != ranks.end();
}

}  // namespace toporank
