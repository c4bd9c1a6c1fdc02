#pragma once

#include "advice/allocation.hpp"
#include "hardware/host_files.hpp"
#include "launchers/launchers.hpp"

namespace toporank {

/// A placement that the user has: a slots file, any launcher's file, or an advice file.
class PlacementInput {
 public:
  /// `format` is as for map, or empty to go by the file's syntax.
  PlacementInput(const std::string& path, const std::string& format, int ranks);

  /// Those that it names, in the order of their names, with the ranks on each.
  std::vector<Host> hosts() const;

  /// Fails at the line of a rank that has no place in the allocation.
  SlotList slots_in(const Allocation& allocation) const;

  const Launcher* launcher() const { return launcher_; }

 private:
  TextFile file_;
  int ranks_;
  const Launcher* launcher_ = nullptr;
  GivenPlacement places_;  ///< Empty for a slots file.
};

}  // namespace toporank
