#pragma once

#include <string>
#include <vector>

#include "model/options.hpp"
#include "runs/receipt.hpp"

namespace toporank {

enum class LaunchEnd {
  succeeded,
  failed,
  stopped,  ///< From outside, as by a time limit or Ctrl-C.
  unclear,  ///< With a status that tells of such a signal, but that a program can give too.
};

/// The closing lines that the jobs of a launch have left to the command. It also keeps what an
/// unfinished job has counted, and holds a placed job that has failed in launch order.
std::vector<std::string> sum_up_launch(const Receipt& receipt, LaunchEnd end,
                                       const Options& options);

}  // namespace toporank
