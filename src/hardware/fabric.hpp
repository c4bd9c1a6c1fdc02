#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "hardware/switch_files.hpp"

namespace toporank {

/// Collects the switches or blocks that a file declares, in any order, and derives nested groups.
class Fabric {
 public:
  explicit Fabric(const TextFile& file) : file_(file) {}

  /// `children` and `hosts` are host lists. A switch with children ignores its hosts, which
  /// scontrol repeats there.
  void add_switch(std::int64_t line, std::string_view name, std::string_view children,
                  std::string_view hosts);

  /// Makes the switches so far base blocks, and joins consecutive ones into the larger sizes.
  /// With no sizes they double four times, as Slurm's do.
  void join_blocks(std::int64_t line, std::vector<int> sizes);

  SwitchTable table();

 private:
  struct Switch {
    std::int64_t line = 0;
    std::string name;
    std::vector<std::string> children;
    std::vector<std::string> hosts;
    std::vector<int> parents;
    int height = 0;
  };

  std::vector<std::string> expand(std::int64_t line, std::string_view list);
  void link_parents();
  int measure_heights();
  std::vector<int> one_tier_up(const std::vector<int>& below, int height) const;

  const TextFile& file_;
  std::vector<Switch> switches_;
  std::unordered_map<std::string, int> index_;
  std::int64_t names_ = 0;
};

}  // namespace toporank
