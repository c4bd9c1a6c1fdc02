#pragma once

#include <string>
#include <vector>

#include "io/output_files.hpp"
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
};

struct LaunchFiles {
  std::vector<OutputFile> files;
  std::string command;  ///< For a POSIX shell; the program and its arguments follow.
  std::string caveat{};
};

struct Launcher {
  std::string name;
  std::string default_path;
  Reach reach;
  bool names_hosts;
  LaunchFiles (*write)(const LaunchRequest&);
};

const std::vector<Launcher>& launchers();
const Launcher& launcher_named(const std::string& name);

/// Throws if a node's name is missing, repeated, or would break a launcher's syntax.
void check_host_names(const std::vector<NodeIdentity>& nodes);

/// `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// A file's path as one word that no launcher takes for an option or looks up in PATH.
std::string path_word(const std::string& path);

}  // namespace toporank
