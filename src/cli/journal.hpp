#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace toporank {

/// The record that a launch keeps of the files that it changes. Unless the changes are accepted,
/// they are undone when this is destroyed.
class Journal {
 public:
  /// Its folder is in the working directory, which the hosts of a job share.
  Journal();
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  const std::filesystem::path& folder() const { return folder_; }

  /// The files that the launch has left written, each with the offset at which its own part begins.
  std::map<std::filesystem::path, std::int64_t> written_files() const;

  void accept_changes() { is_accepted_ = true; }

 private:
  std::filesystem::path folder_;
  bool is_accepted_ = false;
};

}  // namespace toporank
