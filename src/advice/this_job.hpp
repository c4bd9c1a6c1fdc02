#pragma once

#include <optional>
#include <vector>

#include "hardware/host_files.hpp"
#include "hardware/node_hardware.hpp"

namespace toporank {

/// The scheduler's job that the advisor runs in.
struct ThisJob {
  std::vector<Host> hosts;  ///< None outside a job.
  bool is_slurms = false;
  int gpus_per_node = 0;

  static ThisJob observe();

  /// Whether it is the job of a recording: it has the same hosts, and here the same CPUs.
  bool made(const RankLayout& recorded) const;

  /// What can be told of its nodes from here.
  struct Nodes {
    std::optional<NodeHardware> hardware;  ///< This host's, if the others are like it.
    bool are_whole = false;  ///< All have the same CPUs, since each has all of its own.
  };
  /// Nothing if this host is not one of them.
  std::optional<Nodes> nodes() const;
};

}  // namespace toporank
