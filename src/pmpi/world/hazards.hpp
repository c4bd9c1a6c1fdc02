#pragma once

#include <string>

#include "model/options.hpp"
#include "pmpi/world/loaded_code.hpp"

namespace toporank {

/// The ways in which a program could find out that its world has been placed.
struct Hazards {
  std::string refusal;            ///< Why the job must be left alone, or nothing.
  bool reads_local_rank = false;  ///< From the launcher, so ranks must keep their order in a node.

  void serialize(auto& archive) { archive(refusal, reads_local_rank); }
};

/// Reads all of the program's code, and so is for one rank of each program, once for each build.
Hazards find_hazards(const LoadedCode& code, std::string_view arguments, const Allowances& allow);

/// Changes with the Python sources that find_hazards() reads.
std::uint64_t python_sources_digest();

}  // namespace toporank
