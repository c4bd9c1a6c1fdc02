#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/levels.hpp"

namespace toporank {

/// A place where one rank runs. A type of its own, so that a placement and its inverse differ.
enum class Slot : std::int32_t {};
constexpr int index_of(Slot slot) { return static_cast<int>(slot); }

/// For each node, the ids of the switches above it from the top tier down; all of one length.
using SwitchPaths = std::vector<std::vector<int>>;

/// One level of the tree: a division of the slots into runs called groups.
struct Level {
  LevelKind kind;
  int tier;                     ///< 1 for leaf switches and counting upwards; else 0.
  std::vector<int> first_slot;  ///< Of each group, and then the slot count.
  std::vector<int> group_of;    ///< Of each slot.

  Level(LevelKind kind, int tier, std::vector<int> first_slot);
  int group_count() const { return static_cast<int>(first_slot.size()) - 1; }
  int size(int group) const { return first_slot[group + 1] - first_slot[group]; }
  int group(Slot slot) const { return group_of[index_of(slot)]; }
};

/// A possibly uneven tree whose leaves are slots, numbered depth first.
class Machine {
 public:
  /// Builds the tree over `locations`, and sets slots[i] to the slot of locations[i]. `switches`
  /// and `hosts` are by the locations' numbers for their nodes, and either may be empty.
  static Machine over(std::span<const Location> locations, const SwitchPaths& switches,
                      std::vector<Slot>& slots, std::span<const std::string> hosts = {});

  /// The machine that some of its slots form, which are in ascending order.
  Machine restricted(std::span<const Slot> slots) const;

  int slot_count() const { return levels_.front().first_slot.back(); }
  const std::vector<Level>& levels() const { return levels_; }
  int depth() const { return static_cast<int>(levels_.size()); }
  int node_depth() const { return node_depth_; }

  /// Also true where all nodes are known to be under one switch, which is then no level.
  bool knows_switches() const { return knows_switches_; }

  const Level& nodes() const { return levels_[node_depth_]; }

  /// The name of each node; empty if none has one.
  const std::vector<std::string>& hosts() const { return hosts_; }

  /// The name of a level, where depth() stands for the slots themselves.
  std::string level_name(int depth) const;

  /// The first level that parts two slots, or depth() if none does.
  int parting_level(Slot a, Slot b) const {
    int level = 0;
    while (level < depth() && levels_[level].group(a) == levels_[level].group(b)) ++level;
    return level;
  }

  /// For each level and group, a number shared by exactly the groups with equal subtrees.
  std::vector<std::vector<int>> shapes() const;

  /// Whether all groups of a level are of one size, on every level.
  bool is_even() const;

  /// For people: "64 slots on 4 nodes, 8 sockets".
  std::string describe() const;

 private:
  /// Each level subdivides the one before, and one is the nodes. Other levels vanish unless they
  /// branch.
  explicit Machine(std::vector<Level> levels);

  std::vector<Level> levels_;
  std::vector<std::string> hosts_;
  int node_depth_ = 0;
  bool knows_switches_ = false;
};

/// The nodes in the order of their names, with numbers taken as numbers. Empty if that is the order
/// that they are in, or if the names do not tell them apart.
std::vector<int> order_by_name(std::span<const std::string> names);

/// One term of a machine's shape.
struct ShapeTerm {
  int nodes;
  int sockets;
  int ranks_per_socket;
};

/// Reads "32x2x16" or "3x2x24+1x1x7": nodes x sockets x ranks a socket.
std::vector<ShapeTerm> parse_shape(std::string_view shape);

}  // namespace toporank
