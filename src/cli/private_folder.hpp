#pragma once

#include <filesystem>

namespace toporank {

/// A new folder that only its user can enter. It goes with all that is in it when this does.
/// Failures are thrown as std::filesystem::filesystem_error.
class PrivateFolder {
 public:
  /// Its path is `prefix` and some random letters.
  explicit PrivateFolder(const std::filesystem::path& prefix);
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Puts an empty folder in its place, which a process that is still in the old one cannot reach.
  void renew() const;

 private:
  std::filesystem::path path_;
};

}  // namespace toporank
