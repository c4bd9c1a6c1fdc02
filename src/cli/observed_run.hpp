#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/child_process.hpp"
#include "cli/journal.hpp"

namespace toporank {

enum class RunKind {
  plain,
  scrambled,
  control,  ///< Plain, but exchanges on a topology carry zeros.
};

/// What one run wrote to a stream or a file.
struct RunOutput {
  /// Only a digest if it is opaque. Runs that have written the same can share it.
  std::shared_ptr<const std::string> content;
  bool is_file = false;
  bool is_named = false;   ///< By --file.
  bool is_opaque = false;  ///< Binary, or too large to compare line by line.
};

/// One of verify's runs. What it does to files is undone, so that all runs start alike.
struct ObservedRun {
  ChildResult child;
  std::map<std::string, RunOutput> outputs;  ///< By what messages call them.
  std::vector<std::string> own_lines;        ///< What toporank said, without its prefix.
  std::string unwritten_file;

  /// `outcome`, unless it is null, gets the files as the run has left them. Throws after Ctrl-C.
  static ObservedRun of(const VerifyFlags& flags, RunKind kind, double timeout,
                        const Journal* outcome);

  bool succeeded() const { return !child.timed_out && child.status == 0 && unwritten_file.empty(); }
};

}  // namespace toporank
