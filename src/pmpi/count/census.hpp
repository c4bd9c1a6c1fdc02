#pragma once

#include <optional>
#include <string>

#include "model/options.hpp"
#include "runs/job_folder.hpp"
#include "runtime/locate.hpp"

namespace toporank {

/// What MPI_Get_library_version() says.
std::string name_of_this_mpi();

/// What this process was started to run. A trial in a copy of the working directory has the
/// original's paths here.
struct Command {
  std::string program;
  std::string arguments;  ///< Each ends in a NUL.

  /// Empty if /proc does not tell.
  static Command of_this_process();
  std::uint64_t digest() const;
};

/// Which job this is, and which ranks share a node.
struct Census {
  PlaceOnNode place;
  RunHeader header;                   ///< Only the root's has the nodes.
  std::optional<JobFolder> folder{};  ///< On the root, if there is a profile.
};

/// Collective. Every job pays for it, so it gathers three words a rank and loads no hwloc.
Census take_census(const Channel& world, const Command& command, const Options& options);

}  // namespace toporank
