#pragma once

#include <string>
#include <vector>

#include "io/text_file.hpp"
#include "model/binding.hpp"

namespace toporank {

/// The inside of one node as hwloc saw it, copied into plain values.
class NodeHardware {
 public:
  struct Thread {
    int cpu;
    int core;
    Location location;
    bool is_allowed;
  };

  /// A GPU or a network card.
  struct Device {
    std::string address;     ///< On the PCI bus.
    std::vector<int> cores;  ///< The nearest, ascending.
    int package = 0;         ///< The two dies of an MI250X share one.
  };

  struct Parts {
    std::string host;             ///< Where it was read, if that is told.
    std::vector<Thread> threads;  ///< In the order of the tree.
    /// In PCI order, whether or not this job may use them. Displays of BMCs and of processors do
    /// not count. Each die of an MI250X is one, as it is to a program.
    std::vector<Device> gpus;
    GpuVendor gpu_vendor = GpuVendor::nvidia;
    std::vector<Device> cards;  ///< Those of a fast network. A card's ports count as one.
  };

  /// `whole` includes what a cgroup hides from this process, which other ranks may be running on.
  static NodeHardware of_this_host(bool whole);
  static NodeHardware from_xml(const TextFile& file);
  static NodeHardware from_synthetic(const std::string& description);

  const Parts& parts() const { return parts_; }
  int thread_count() const { return static_cast<int>(parts_.threads.size()); }
  int core_count() const { return parts_.threads.back().core + 1; }
  int gpu_count() const { return static_cast<int>(parts_.gpus.size()); }

  /// The number of sockets, NUMA domains or L3 caches that hold CPUs.
  int count(int Location::*level) const;

  /// The cores that a cgroup hides from this process.
  std::vector<int> reserved_cores() const;

  /// For a description that lacks them: GPUs that share out the cores in order.
  void assume_gpus(int count);

  /// Where a rank bound to these CPUs (OS ids, ascending) sits. All of them means unbound.
  Binding binding_on(const std::vector<int>& cpus) const;

  /// The same for whole cores, which are ascending too.
  Binding binding_on_cores(const std::vector<int>& cores) const;

 private:
  explicit NodeHardware(Parts parts) : parts_(std::move(parts)) {}

  template <class Predicate>
  Binding binding_of(Predicate is_bound) const;

  Parts parts_;
};

}  // namespace toporank
