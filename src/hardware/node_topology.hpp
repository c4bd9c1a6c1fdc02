#pragma once

#include <string>
#include <vector>

#include "core/seat.hpp"
#include "io/text_file.hpp"

namespace toporank {

/// The inside of one node as hwloc saw it, copied into plain values.
class NodeTopology {
 public:
  /// `whole` includes what a cgroup hides from this process, which other ranks may be running on.
  static NodeTopology of_this_host(bool whole);
  static NodeTopology from_xml(const TextFile& file);
  static NodeTopology from_synthetic(const std::string& description);

  int thread_count() const { return static_cast<int>(threads_.size()); }
  int core_count() const { return threads_.back().core + 1; }

  /// The GPUs on the PCI buses, whether or not this job may use them. Displays of BMCs and of
  /// processors do not count. Each die of an MI250X is one, as it is to a program.
  int gpu_count() const { return gpu_count_; }

  /// The number of sockets, NUMA domains or L3 caches that hold CPUs.
  int count(int Site::*level) const;

  /// Where a rank bound to these CPUs (OS ids, ascending) sits. All of them means unbound.
  Seat seat_on(const std::vector<int>& cpus) const;

  /// Spreads ranks evenly over the cores. Zero cores a rank means as many as there are to share.
  std::vector<Seat> seats(int ranks, int cores_a_rank) const;

  struct Thread {
    int cpu;
    int core;
    Site site;
  };

 private:
  NodeTopology(std::vector<Thread> threads, int gpu_count)
      : threads_(std::move(threads)), gpu_count_(gpu_count) {}

  template <class Predicate>
  Seat seat_of(Predicate is_bound) const;

  std::vector<Thread> threads_;  ///< In the order of the tree.
  int gpu_count_;
};

/// The OS ids of the CPUs that this process may run on, ascending.
std::vector<int> own_cpus();

}  // namespace toporank
