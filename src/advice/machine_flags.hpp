#pragma once

#include <optional>
#include <string>
#include <vector>

namespace toporank {

/// What the command line says of the machine.
struct MachineFlags {
  std::string machine;
  std::vector<std::string> node;
  std::string hosts;
  std::string hostfile;
  int nodes = 0;
  int ranks_per_node = 0;
  int cores_per_rank = 0;
  int gpus_per_node = 0;
  std::optional<int> gpus_per_rank;
  std::string baseline;
  bool names_switches = false;  ///< By the flag, and not only by the variable.

  bool gives_nodes() const {
    return !machine.empty() || !hosts.empty() || !hostfile.empty() || nodes > 0;
  }
};

}  // namespace toporank
