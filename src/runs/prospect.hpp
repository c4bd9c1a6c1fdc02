#pragma once

#include <string>

#include "runs/choice.hpp"
#include "runs/job_folder.hpp"

namespace toporank {

/// For the closing line: what `toporank place` would save on the nodes of the newest run, or why it
/// would keep launch order. A watched run does not tell its sockets, nor how its ranks were
/// started.
std::string prospect_of(const JobFolder& job, const History& history, const Options& options);

}  // namespace toporank
