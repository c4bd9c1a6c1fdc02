#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "io/output_files.hpp"

namespace toporank {

/// While it lives, it notes each file that this thread reads, so that no output replaces one.
/// Files are known by identity, whatever path, link or redirection leads to them.
class InputGuard {
 public:
  InputGuard();
  ~InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;

  /// Tells this thread's guard, if it has one, of a file that is being read.
  static void note(int descriptor);

  /// For an input that is named but not read.
  void spare(const std::string& path);

  /// Throws if one of the files is an input, or if two are the same.
  void check(const std::vector<OutputFile>& files) const;

 private:
  std::set<std::pair<dev_t, ino_t>> inputs_;
};

}  // namespace toporank
