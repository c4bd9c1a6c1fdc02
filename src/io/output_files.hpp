#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace toporank {

/// Where a write to `path` goes, through symbolic links, even if nothing is there yet.
std::filesystem::path destination_of(std::filesystem::path path);

/// For a new file, before the umask.
inline constexpr mode_t usual_mode = 0666;
inline constexpr mode_t executable_mode = 0777;
inline constexpr mode_t owner_only = 0600;

/// A file that appears whole or not at all: it is written beside its place and then renamed. To
/// write several together, close() them all before the first commit(). A file that is replaced
/// keeps its mode and its other names.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& path, mode_t mode = usual_mode);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  void write(std::string_view text);
  /// Replaces the first bytes, for a header whose numbers are known last.
  void overwrite_start(std::string_view text);
  void close();
  void commit();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path staged_;  ///< Empty for a device or a pipe, which must not be replaced.
  bool has_other_names_ = false;
  FILE* stream_ = nullptr;
};

/// While it lives, a write that would raise the signal only fails: SIGXFSZ past a limit on the size
/// of files, or SIGPIPE if nobody reads.
class IgnoredSignal {
 public:
  explicit IgnoredSignal(int signal);
  ~IgnoredSignal() { sigaction(signal_, &before_, nullptr); }
  IgnoredSignal(const IgnoredSignal&) = delete;
  IgnoredSignal& operator=(const IgnoredSignal&) = delete;

 private:
  int signal_;
  struct sigaction before_ {};
};

struct OutputFile {
  std::string path;
  std::string text;
  bool executable = false;
};

/// Writes all of the files, or none if one cannot be written.
void write_files(const std::vector<OutputFile>& files);

}  // namespace toporank
