#pragma once

#include <optional>

#include "cli/folder_listing.hpp"
#include "cli/path_redirection.hpp"

namespace toporank {

/// The contents of a file that is small and is text, as scripts and most input files are.
std::optional<std::string> small_text_in(const std::filesystem::path& file);

/// Copies a file's contents, with the paths in a small text redirected. Returns whether any was.
bool copy_redirected(const std::filesystem::path& from, const std::filesystem::path& to,
                     const PathRedirection& redirection);

/// A folder as it was at one time, from which equal copies are made whatever becomes of it.
/// Failures are thrown as std::filesystem::filesystem_error.
class FolderSnapshot {
 public:
  /// Keeps the files' contents in the folder `store`.
  FolderSnapshot(const std::filesystem::path& folder, const FolderListing& listing,
                 const std::filesystem::path& store, const PathRedirection& redirection);

  /// Fills an empty folder.
  void copy_to(const std::filesystem::path& folder) const;

  /// The text files in which a path has been redirected.
  const std::vector<std::string>& redirected_files() const { return redirected_files_; }

 private:
  struct Entry {
    std::filesystem::path path;
    struct stat status;
    /// A link's target, or the file with the contents; empty for a file that cannot be read.
    std::filesystem::path source{};
    std::filesystem::path earlier_name{};  ///< Of a file that has several.

    void create_in(const std::filesystem::path& folder) const;
  };

  std::vector<Entry> entries_;
  std::vector<std::string> redirected_files_;
};

}  // namespace toporank
