#pragma once

#include <filesystem>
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

/// What a launch gets in place of this process's own.
struct ChildSetting {
  std::filesystem::path folder;
  std::filesystem::path input;  ///< Empty for none.
  std::map<std::string, std::string> environment;
};

/// Runs a launch under the drop-in and captures its output. It is ended after `timeout`
/// seconds unless that is zero. A signal to this process ends the launch, and then this process.
/// What the launch has left running in the background is ended too.
ChildResult run_child(const RunFlags& flags, const ChildSetting& setting, double timeout);

}  // namespace toporank
