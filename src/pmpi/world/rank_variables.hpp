#pragma once

namespace toporank {

struct RankChange {
  int from;
  int to;
};

/// Gives the launcher's variables this process's new ranks, for code that is loaded later and for
/// child processes.
void update_rank_variables(RankChange in_world, RankChange on_node);

/// MPI reads them again if it is started a second time, through a session.
void restore_rank_variables();

}  // namespace toporank
