#pragma once

namespace toporank {

/// Which of the launcher's variables this process has read, and so holds a value that placing
/// would make wrong.
struct EarlyReads {
  const char* rank = nullptr;  ///< The first such variable, if any.
  bool local_rank = false;

  /// Must be called before MPI_Init, which reads them too. What cannot be told counts as read.
  static EarlyReads observe();
};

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
