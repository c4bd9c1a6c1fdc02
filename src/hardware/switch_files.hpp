#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "io/text_file.hpp"

namespace toporank {

/// The network as a file describes it. It need not be a tree.
struct SwitchTable {
  std::string source;
  int switch_count = 0;
  /// Hosts below the same leaf switches share an entry: their group at each tier, top first.
  std::vector<std::vector<int>> paths;
  std::unordered_map<std::string, int> path_of_host;

  int tier_count() const { return paths.empty() ? 0 : static_cast<int>(paths.front().size()); }
};

/// Reads Slurm's topology.conf, or what `scontrol show topology` prints.
SwitchTable read_topology_conf(const TextFile& file);

/// Reads one topology of Slurm's topology.yaml: the cluster's default if `name` is empty.
SwitchTable read_topology_yaml(const TextFile& file, const std::string& name);

/// Reads FILE or FILE#NAME, as YAML if its name ends in .yaml or .yml.
SwitchTable read_switches(const std::string& source);

}  // namespace toporank
