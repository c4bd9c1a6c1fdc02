#pragma once

#include <string>
#include <vector>

#include "io/text_file.hpp"
#include "model/binding.hpp"

namespace toporank {

/// The inside of one node as hwloc saw it, copied into plain values.
class NodeHardware {
 public:
  /// `whole` includes what a cgroup hides from this process, which other ranks may be running on.
  static NodeHardware of_this_host(bool whole);
  static NodeHardware from_xml(const TextFile& file);
  static NodeHardware from_synthetic(const std::string& description);

  int thread_count() const { return static_cast<int>(threads_.size()); }
  int core_count() const { return threads_.back().core + 1; }

  /// The GPUs on the PCI buses, whether or not this job may use them. Displays of BMCs and of
  /// processors do not count. Each die of an MI250X is one, as it is to a program.
  int gpu_count() const { return gpu_count_; }

  /// The number of sockets, NUMA domains or L3 caches that hold CPUs.
  int count(int Location::*level) const;

  /// Where a rank bound to these CPUs (OS ids, ascending) sits. All of them means unbound.
  Binding binding_on(const std::vector<int>& cpus) const;

  /// Spreads ranks evenly over the cores. Zero cores a rank means as many as there are to share.
  std::vector<Binding> bindings(int ranks, int cores_per_rank) const;

  struct Thread {
    int cpu;
    int core;
    Location location;
  };

 private:
  NodeHardware(std::vector<Thread> threads, int gpu_count)
      : threads_(std::move(threads)), gpu_count_(gpu_count) {}

  template <class Predicate>
  Binding binding_of(Predicate is_bound) const;

  std::vector<Thread> threads_;  ///< In the order of the tree.
  int gpu_count_;
};

}  // namespace toporank
