#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/child_process.hpp"
#include "runs/receipt.hpp"

namespace toporank {

/// What one run wrote to a stream or a file.
struct RunOutput {
  /// Only a digest if it is opaque. Runs that have written the same can share it.
  std::shared_ptr<const std::string> content;
  bool is_file = false;
  bool is_named = false;   ///< By --file.
  bool is_opaque = false;  ///< Binary, or too large to compare line by line.
};

/// What one trial of `verify` or `tune` has done.
struct ObservedRun {
  ChildResult child;
  std::map<std::string, RunOutput> outputs{};  ///< By what messages call them.
  std::vector<std::string> own_lines{};        ///< What toporank said, without its prefix.
  std::vector<JobNote> jobs{};
  bool has_scrambled_roles = false;
  std::string unwritten_file{};

  void add_stream(const std::string& name, std::string text);
  void add_file(const std::string& name, const std::filesystem::path& path, bool is_named);

  /// Saves memory where it has written the same as `other`.
  void share_outputs_with(const ObservedRun& other);

  bool succeeded() const { return !child.timed_out && child.status == 0 && unwritten_file.empty(); }
  bool has_placed_job() const;

  /// For a run that has not succeeded: what follows "the program" in a sentence.
  std::string failure() const;
};

}  // namespace toporank
