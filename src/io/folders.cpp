#include "io/folders.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> found;
  std::error_code gone;
  for (fs::directory_iterator next(folder, gone), end; !gone && next != end; next.increment(gone)) {
    if (fnmatch(pattern, next->path().filename().c_str(), 0) == 0) found.push_back(next->path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    fail(Fault::output, "cannot make the folder {}: {}", printable(path.string()), error.message());
}

void make_private_folder(const fs::path& path) {
  std::error_code told_below;
  fs::create_directories(path.parent_path(), told_below);
  mkdir(path.c_str(), 0700);
  make_folder(path);
}

}  // namespace toporank
