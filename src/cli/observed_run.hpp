#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/child_process.hpp"

namespace toporank {

enum class RunKind {
  plain,
  scrambled,
  control,  ///< Plain, but exchanges on a topology carry zeros.
};

/// What one run wrote to a stream or a file.
struct RunOutput {
  std::string content;  ///< Only a digest if it is opaque.
  bool is_file = false;
  bool is_named = false;   ///< By --file.
  bool is_opaque = false;  ///< Binary, or too large to compare line by line.
};

/// One of verify's runs. Only a plain run that ends by itself leaves its files behind.
struct ObservedRun {
  ChildResult child;
  std::map<std::string, RunOutput> outputs;  ///< By what messages call them.
  std::vector<std::string> own_lines;        ///< What toporank said, without its prefix.
  std::string unwritten_file;

  static ObservedRun of(const VerifyFlags& flags, RunKind kind, double timeout);

  bool succeeded() const { return !child.timed_out && child.status == 0 && unwritten_file.empty(); }
};

}  // namespace toporank
