#pragma once

#include "cli/child_process.hpp"
#include "cli/folder_snapshot.hpp"
#include "cli/private_folder.hpp"

namespace toporank {

/// Where trials run in place of the working directory, which is only ever read. Each trial gets a
/// fresh copy at the same path, so not even a binary file can differ by holding that path.
class WorkingCopy {
 public:
  /// Takes the working directory as it is now, less `profile`. Refuses one that is too large.
  WorkingCopy(const CopyFlags& flags, const std::filesystem::path& profile);

  const std::filesystem::path& original() const { return original_; }
  const std::filesystem::path& path() const { return copy_.path(); }
  const PathRedirection& redirection() const { return redirection_; }

  /// A folder outside the copy that the hosts share as they do the copy.
  const std::filesystem::path& store() const { return store_.path(); }

  /// The launch command for the copy. Refuses one that would lead back to the original.
  std::vector<std::string> redirected(std::vector<std::string> command) const;

  /// Makes the copy anew, and returns how to start a launch in it.
  ChildSetting renew();

  /// Since renew(), and relative to the copy.
  std::vector<std::filesystem::path> files_written() const;

  /// Says once if a file of the original has changed. That may be the user's doing, or the job's.
  void warn_of_changes_to_original();

 private:
  std::filesystem::path original_;
  std::filesystem::path profile_;
  FolderListing original_listing_;
  PrivateFolder copy_;
  PrivateFolder store_;
  PathRedirection redirection_;
  FolderSnapshot snapshot_;
  ChildSetting setting_;
  FolderListing fresh_listing_;
  bool has_warned_ = false;
};

}  // namespace toporank
