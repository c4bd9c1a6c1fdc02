#pragma once

#include <string>

/// The variables in which the launcher tells a process its rank.
namespace toporank {

/// Whether the program itself has called getenv() for one, and so holds a value that placing would
/// make wrong.
struct VariablesRead {
  std::string rank;  ///< For people: who has read which. Empty if nobody has.
  bool local_rank = false;

  static VariablesRead so_far();
};

struct RankChange {
  int from;
  int to;
};

/// Gives them this process's new ranks, for code that is loaded later and for child processes.
void update_rank_variables(RankChange in_world, RankChange on_node);

/// MPI reads them again if it is started a second time, through a session.
void restore_rank_variables_after_world();

int start_session_as_launched(auto next, auto... arguments) {
  restore_rank_variables_after_world();
  return next(arguments...);
}

}  // namespace toporank
