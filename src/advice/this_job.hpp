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
  std::vector<int> cpus;  ///< On each host, if the scheduler tells. They are cores or threads.
  int cpus_per_task = 0;

  static ThisJob observe();

  /// Whether all of those that have names of their own are its hosts.
  bool has_hosts_of(const std::vector<Host>& others) const;

  /// Whether it is the job of a recording: it has the same hosts, and here the same CPUs.
  bool made(const RankLayout& recorded) const;

  /// Whether it may lack some CPUs of a host that is like `node`.
  bool has_part_of(size_t host, const NodeHardware& node) const;

  /// The cores of a task on such a host; 0 if the job does not say.
  int cores_per_task(size_t host, const NodeHardware& node) const;

  /// What can be told of its nodes from here.
  struct Nodes {
    std::optional<NodeHardware> hardware;  ///< This host's, if the others are like it.
    bool are_whole = false;  ///< All have the same CPUs, since each has all of its own.
  };
  /// Nothing if this host is not one of them.
  std::optional<Nodes> nodes() const;
};

}  // namespace toporank
