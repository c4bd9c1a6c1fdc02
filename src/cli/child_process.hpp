#pragma once

#include <string>

#include "cli/commands.hpp"

namespace toporank {

struct ChildResult {
  bool timed_out = false;
  int status = 0;  ///< As a shell reports it: 128 plus the number of a fatal signal.
  double seconds = 0;
  std::string out;
  std::string err;
};

/// Runs a launch under the drop-in and captures its output. It is ended after `timeout`
/// seconds unless that is zero. A signal to this process ends the launch, and then this process.
ChildResult run_child(const RunFlags& flags, double timeout);

}  // namespace toporank
