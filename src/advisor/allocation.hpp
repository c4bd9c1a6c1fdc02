#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/seat.hpp"
#include "hardware/host_files.hpp"
#include "hardware/node_topology.hpp"

namespace toporank {

struct MachineFlags {
  std::string machine;
  std::string node;
  std::string hosts;
  std::string hostfile;
  int nodes = 0;
  int ranks_a_node = 0;
  int cores_a_rank = 0;
  std::string baseline;
};

/// For each rank, its seat: a slot in the user's numbering, node by node in the order of the hosts.
using SeatList = std::vector<int>;

/// The nodes that a job has, and the seats on them.
class Allocation {
 public:
  /// From the flags, else the recording, else the scheduler's variables.
  static Allocation resolve(const MachineFlags& flags, const std::optional<RankLayout>& recorded,
                            const std::string& switches, int ranks);

  int seat_count() const { return first_seat_.back(); }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  int first_seat(int node) const { return first_seat_[node]; }
  int size(int node) const { return first_seat_[node + 1] - first_seat_[node]; }
  int node_of(int seat) const;
  std::vector<int> nodes_of(SeatList seats) const;
  const std::vector<NodeIdentity>& nodes() const { return nodes_; }
  std::string node_name(int node) const;
  const SwitchPaths& switches() const { return switches_; }

  /// What had to be assumed to know the CPUs, for a user who is about to bind to them.
  const std::string& caveat() const { return caveat_; }

  /// Where the launcher would put the ranks by itself, and its name for that order.
  const SeatList& baseline() const { return baseline_; }
  const std::string& baseline_name() const { return baseline_name_; }

  /// The sites of some seats, which are in ascending order.
  std::vector<Site> sites(const SeatList& seats) const;
  RankLayout layout(const SeatList& seat_of_rank) const;

 private:
  void add_node(NodeIdentity identity, int kind);
  void from_shape(const std::string& shape);
  void from_recording(const RankLayout& layout);
  void from_hosts(std::vector<Host> hosts, const MachineFlags& flags, bool from_job, int ranks);
  void rename(const std::vector<Host>& hosts);
  void choose_baseline(const std::string& order, int ranks);

  std::vector<NodeIdentity> nodes_;
  std::vector<int> first_seat_{0};
  std::vector<int> kind_of_node_;
  std::vector<std::vector<Seat>> kinds_;
  SwitchPaths switches_;
  SeatList baseline_;
  std::string baseline_name_;
  std::string caveat_;
};

/// The hosts that the flags name; none if they name none.
std::vector<Host> named_hosts(const MachineFlags& flags);

/// Reads the value of --node: "this", an XML file or a synthetic description.
NodeTopology load_node(const std::string& source);

}  // namespace toporank
