#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace toporank {

/// Whether `path` is `folder` or lies below it, going by their spelling.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Whether a path can stand in a script without quotes.
bool needs_no_quotes(const std::filesystem::path& path);

/// Turns what leads into the working directory into what leads into its copy.
class PathRedirection {
 public:
  /// Both are canonical.
  PathRedirection(std::filesystem::path original, std::filesystem::path copy);

  /// For a script or an input file, which may name the directory anywhere.
  std::string in_text(std::string text) const;

  /// For an argument or a variable's value, which may also be a path that gets there by a detour.
  std::string in_word(const std::string& word) const;

  /// The target for the copy of a link that is in `folder`, which is relative to the directory.
  std::filesystem::path in_link(const std::filesystem::path& target,
                                const std::filesystem::path& folder) const;

  /// The other way, so that the user reads of paths that exist.
  std::string undone(std::string text) const;

 private:
  /// Empty if the absolute `path` leads elsewhere.
  std::filesystem::path counterpart_of(const std::filesystem::path& path) const;

  std::filesystem::path original_;
  std::filesystem::path copy_;
  std::vector<std::string> spellings_;
};

}  // namespace toporank
