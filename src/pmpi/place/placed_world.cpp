#include "place/placed_world.hpp"

#include <numeric>

#include "calls/inside.hpp"
#include "runtime/channel.hpp"

namespace toporank::placed_world {
namespace {

int duplicate_mark_key = MPI_KEYVAL_INVALID;
MPI_Group launch_group = MPI_GROUP_NULL;

int copy_mark(MPI_Comm /*comm*/, int /*key*/, void* /*extra*/, void* mark, void* copy, int* kept) {
  *static_cast<void**>(copy) = mark;
  *kept = 1;
  return MPI_SUCCESS;
}

/// Runs when MPI_Finalize deletes the real world's attributes, which not every MPI does. Freeing
/// the substitute then deletes the program's.
int release(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  if (!is_placed()) return MPI_SUCCESS;
  MPI_Comm freed = substitute;
  const int status = PMPI_Comm_free(&freed);
  substitute = MPI_COMM_WORLD;
  launch_ranks.clear();
  PMPI_Group_free(&launch_group);
  return status;
}

std::vector<int> launch_ranks_of(MPI_Comm placed) {
  std::vector<int> ranks(Channel(placed).size());
  std::vector<int> result(ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group group = MPI_GROUP_NULL;
  check(PMPI_Comm_group(placed, &group));
  check(PMPI_Group_translate_ranks(group, static_cast<int>(ranks.size()), ranks.data(),
                                   launch_group, result.data()));
  PMPI_Group_free(&group);
  return result;
}

}  // namespace

void install(const Channel& world, int new_rank, bool keeps_collectives_on_real_world) {
  std::vector<int> of_placed;
  OwnedComm placed;
  const int split = PMPI_Comm_split(MPI_COMM_WORLD, 0, new_rank, placed.out());
  world.together(Phase::split, [&] {
    check(split);
    int release_key = MPI_KEYVAL_INVALID;
    check(PMPI_Comm_set_name(placed.get(), "MPI_COMM_WORLD"));
    check(PMPI_Comm_group(MPI_COMM_WORLD, &launch_group));
    check(
        PMPI_Comm_create_keyval(copy_mark, MPI_COMM_NULL_DELETE_FN, &duplicate_mark_key, nullptr));
    check(PMPI_Comm_set_attr(placed.get(), duplicate_mark_key, nullptr));
    check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &release_key, nullptr));
    check(PMPI_Comm_set_attr(MPI_COMM_WORLD, release_key, nullptr));
    if (keeps_collectives_on_real_world) of_placed = launch_ranks_of(placed.get());
  });
  launch_ranks = std::move(of_placed);
  substitute = placed.release();
}

bool inherits_attribute(MPI_Comm comm, int key) {
  if (!is_placed() || Inside::now()) return false;
  if (key == MPI_LASTUSEDCODE) return in_place_of(comm) == substitute;
  const Inside inside;
  void* mark = nullptr;
  int found = 0;
  return PMPI_Comm_get_attr(comm, duplicate_mark_key, &mark, &found) == MPI_SUCCESS && found != 0;
}

/// In Open MPI a split lacks MPI_TAG_UB and its kin. They are all that the real world has.
int get_attribute(int (*next)(MPI_Comm, int, void*, int*), MPI_Comm comm, int key, void* value,
                  int* found) {
  const int status = next(comm, key, value, found);
  if (status != MPI_SUCCESS || *found != 0 || !inherits_attribute(comm, key)) return status;
  return next(MPI_COMM_WORLD, key, value, found);
}

/// Errors that have no communicator go to the real world's handler.
int set_errhandler(int (*next)(MPI_Comm, MPI_Errhandler), MPI_Comm comm, MPI_Errhandler handler) {
  const int status = next(comm, handler);
  if (status != MPI_SUCCESS || !is_placed() || comm != substitute) return status;
  return next(MPI_COMM_WORLD, handler);
}

int put_in_order(MPI_Group* group) try {
  const std::vector<int> ranks = launch_ranks_of(substitute);
  MPI_Group in_launch_order = *group;
  check(PMPI_Group_incl(in_launch_order, static_cast<int>(ranks.size()), ranks.data(), group));
  return PMPI_Group_free(&in_launch_order);
} catch (...) {
  return current_failure().error_class();
}

}  // namespace toporank::placed_world
