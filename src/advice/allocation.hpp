#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hardware/host_files.hpp"
#include "hardware/node_hardware.hpp"
#include "model/binding.hpp"

namespace toporank {

struct MachineFlags {
  std::string machine;
  std::string node;
  std::string hosts;
  std::string hostfile;
  int nodes = 0;
  int ranks_per_node = 0;
  int cores_per_rank = 0;
  std::string baseline;
};

/// For each rank, its slot as users number them: node by node in the order of the hosts.
using SlotList = std::vector<int>;

/// The nodes that a job has, and the slots on them.
class Allocation {
 public:
  /// From the flags, else the recording, else the scheduler's variables.
  static Allocation resolve(const MachineFlags& flags, const std::optional<RankLayout>& recorded,
                            const std::string& switches, int ranks);

  int slot_count() const { return first_slot_.back(); }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  int first_slot(int node) const { return first_slot_[node]; }
  int size(int node) const { return first_slot_[node + 1] - first_slot_[node]; }
  int node_of(int slot) const;
  std::vector<int> nodes_of(SlotList slots) const;
  const std::vector<NodeIdentity>& nodes() const { return nodes_; }
  std::string node_name(int node) const;
  const SwitchPaths& switches() const { return switches_; }

  /// What had to be assumed to know the CPUs, for a user who is about to bind to them.
  const std::string& caveat() const { return caveat_; }

  /// Where the launcher would put the ranks by itself, and its name for that order.
  const SlotList& baseline() const { return baseline_; }
  const std::string& baseline_name() const { return baseline_name_; }

  /// The locations of some slots, which are in ascending order.
  std::vector<Location> locations(const SlotList& slots) const;
  RankLayout layout(const SlotList& slot_of_rank) const;

 private:
  void add_node(NodeIdentity identity, int kind);
  void from_shape(const std::string& shape);
  void from_recording(const RankLayout& layout);
  void from_hosts(std::vector<Host> hosts, const MachineFlags& flags, bool from_job, int ranks);
  void rename(const std::vector<Host>& hosts);
  void choose_baseline(const std::string& order, int ranks);

  std::vector<NodeIdentity> nodes_;
  std::vector<int> first_slot_{0};
  std::vector<int> kind_of_node_;
  std::vector<std::vector<Binding>> kinds_;
  SwitchPaths switches_;
  SlotList baseline_;
  std::string baseline_name_;
  std::string caveat_;
};

/// The hosts that the flags name; none if they name none.
std::vector<Host> named_hosts(const MachineFlags& flags);

/// Reads the value of --node: "this", an XML file or a synthetic description.
NodeHardware load_node(const std::string& source);

}  // namespace toporank
