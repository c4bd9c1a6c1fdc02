#pragma once

#include <string>
#include <vector>

#include "io/output_files.hpp"
#include "io/text_file.hpp"
#include "model/binding.hpp"

namespace toporank {

/// Which placements a launcher's files can express.
enum class Reach {
  anywhere,      ///< Any rank in any slot.
  same_slots,    ///< Any order, in the slots that the launcher fills by itself.
  rankmap,       ///< Anywhere, if MPICH reads it rightly as a -rankmap; else block_cyclic.
  block_cyclic,  ///< Nodes take turns at runs of consecutive ranks; any order inside a node.
};

struct LaunchRequest {
  const RankLayout& layout;
  const std::vector<int>& slot_of_rank;
  std::string path;
  /// Each node's CPUs are known only there, so its ranks share them out in the order of the slots.
  bool binds_relatively = false;
  GpuVendor gpu_vendor = GpuVendor::nvidia;
};

struct LaunchFiles {
  std::vector<OutputFile> files;
  std::string command;  ///< For a POSIX shell; the program and its arguments follow.
  std::string caveat{};
};

/// Where a launcher's file puts one rank. What the file does not tell is empty.
struct GivenPlace {
  std::int64_t line = 1;
  std::string host{};
  std::vector<int> cpus{};
  std::vector<int> cores{};  ///< As the launcher counts them: on the socket, if there is one.
  std::optional<int> socket{};
  std::optional<int> position{};  ///< Among the slots that the launcher fills by itself.
};
using GivenPlacement = std::vector<GivenPlace>;

struct Launcher {
  std::string name;
  std::string default_path;
  Reach reach;
  bool names_hosts;
  bool spreads_evenly;  ///< With fewer ranks than slots. The others fill one host after another.
  LaunchFiles (*write)(const LaunchRequest&);
  GivenPlacement (*read)(const TextFile&, int ranks);
};

const std::vector<Launcher>& launchers();
/// Inside a PBS job, `cray` is `pals`.
const Launcher& launcher_named(const std::string& name);

/// The launcher whose syntax the file has; null for a slots file.
const Launcher* launcher_of(const TextFile& file);

/// Throws if a node's name is missing, repeated, or would break a launcher's syntax.
void check_host_names(const std::vector<NodeIdentity>& nodes);

/// A file's path as one word that no launcher takes for an option or looks up in PATH.
std::string path_word(const std::string& path);

}  // namespace toporank
