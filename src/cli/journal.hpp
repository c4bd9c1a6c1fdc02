#pragma once

#include <filesystem>
#include <vector>

namespace toporank {

/// What some files, folders and links were at one time. They are made so again when this is
/// destroyed. A launch that is given the folder adds each path before it first changes it.
class Journal {
 public:
  /// Its folder is in the working directory, which the hosts of a job share.
  Journal();
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  const std::filesystem::path& folder() const { return folder_; }

  /// Adds the paths that `other` has, as they are now.
  void add_present_state_of(const Journal& other) const;

  /// The files that have been written since they were added.
  std::vector<std::filesystem::path> written_files() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace toporank
