#pragma once

#include <string>
#include <vector>

#include "model/binding.hpp"
#include "model/problem.hpp"

namespace toporank {

/// For each rank, its slot as users number them: node by node in the order of the hosts.
using SlotList = std::vector<int>;

/// What advice for an allocation must respect, and what a launcher must be told of it.
struct AllocationTerms {
  bool fixes_counts = false;       ///< Each node gets as many ranks as in the baseline.
  bool keeps_widths = false;       ///< Ranks differ in their cores, and each keeps its number.
  bool keeps_local_order = false;  ///< Ranks may choose a GPU by their rank on the node.
  bool binds_relatively = false;   ///< As for LaunchRequest.
  GpuVendor gpu_vendor = GpuVendor::nvidia;
  int cards = 0;       ///< The fewest network cards of a node; 0 if none is known.
  std::string caveat;  ///< What had to be assumed of the CPUs, for a user who binds to them.
};

/// The nodes that a job has, the slots on them, and where its launcher would put the ranks.
class Allocation {
 public:
  struct Node {
    NodeIdentity identity;
    int kind;  ///< Nodes of one kind have the same slots.
  };
  struct Parts {
    std::vector<Node> nodes;
    std::vector<std::vector<Binding>> kinds;
    SlotList baseline;  ///< Empty if the ranks do not fit.
    std::string baseline_name;
    AllocationTerms terms;
  };

  /// `switches` is the value of that option.
  Allocation(Parts parts, const std::string& switches);

  int slot_count() const { return first_slot_.back(); }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  int first_slot(int node) const { return first_slot_[node]; }
  int size(int node) const { return first_slot_[node + 1] - first_slot_[node]; }
  int node_of(int slot) const;
  std::vector<int> nodes_of(SlotList slots) const;
  const std::vector<NodeIdentity>& nodes() const { return nodes_; }
  std::string node_name(int node) const;
  const SwitchPaths& switches() const { return switches_; }
  const AllocationTerms& terms() const { return parts_.terms; }

  /// Where the launcher would put the ranks by itself, and its name for that order.
  const SlotList& baseline() const { return parts_.baseline; }
  const std::string& baseline_name() const { return parts_.baseline_name; }

  /// Their locations do not tell the node.
  const std::vector<Binding>& slots_on(int node) const {
    return parts_.kinds[parts_.nodes[node].kind];
  }
  int width_of(int slot) const;
  std::vector<int> widths_of(SlotList slots) const;

  /// What a placement of the baseline's ranks must respect.
  Constraints constraints() const;

  /// The locations of some slots, which are in ascending order.
  std::vector<Location> locations(const SlotList& slots) const;
  RankLayout layout(const SlotList& slot_of_rank) const;

 private:
  Parts parts_;
  std::vector<NodeIdentity> nodes_;
  std::vector<int> first_slot_{0};
  SwitchPaths switches_;
};

}  // namespace toporank
