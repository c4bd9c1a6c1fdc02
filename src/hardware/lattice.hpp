#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "hardware/switch_files.hpp"

namespace toporank {

/// Hosts in rings or toruses. Halving each of those again and again gives nested groups of hosts
/// that are near each other, which stand in for switches.
class Lattice {
 public:
  using Point = std::array<int, 3>;
  static constexpr int longest_side = 65535;

  void add(std::string_view name, Point point, std::string host);

  /// `hosts` is a host list, in the order of the ring.
  void add_ring(std::string_view name, std::string_view hosts);

  /// `hosts` fill a box of the torus, with x varying fastest.
  void add_box(std::string_view name, Point corner, Point sides, std::string_view hosts);

  bool is_empty() const { return places_.empty(); }

  /// It has a path for each host, in the order in which they were added.
  SwitchTable table(const std::string& source) const;

 private:
  struct Place {
    int ring_or_torus;
    Point point;
    std::string host;
  };

  std::map<std::string, int> ids_;
  std::vector<Place> places_;
};

}  // namespace toporank
