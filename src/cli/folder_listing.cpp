#include "cli/folder_listing.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// A profile, a receipt, or a copy for another trial.
bool is_toporanks_own(const fs::path& name) {
  return name == ".toporank" || name.native().starts_with(".toporank-");
}

}  // namespace

FolderListing list_folder(const fs::path& folder, const fs::path& profile,
                          const std::function<void(const struct stat&)>& on_entry) {
  FolderListing listing;
  std::vector<fs::path> unvisited(1);
  while (!unvisited.empty()) {
    const fs::path below = std::move(unvisited.back());
    unvisited.pop_back();
    // Others may remove an entry at any time, and a folder that we cannot read, the job cannot.
    std::error_code error;
    for (fs::directory_iterator next(folder / below, error), end; !error && next != end;
         next.increment(error)) {
      const fs::path name = next->path().filename();
      struct stat status {};
      if (is_toporanks_own(name) || next->path() == profile ||
          lstat(next->path().c_str(), &status) != 0)
        continue;
      if (on_entry) on_entry(status);
      listing[below / name] = status;
      if (S_ISDIR(status.st_mode)) unvisited.push_back(below / name);
    }
  }
  return listing;
}

bool was_written(const struct stat& before, const struct stat& after) {
  return before.st_ino != after.st_ino || before.st_size != after.st_size ||
         before.st_mtim.tv_sec != after.st_mtim.tv_sec ||
         before.st_mtim.tv_nsec != after.st_mtim.tv_nsec;
}

std::vector<fs::path> written_files(const FolderListing& before, const FolderListing& after) {
  std::vector<fs::path> files;
  for (const auto& [path, status] : after) {
    const auto earlier = before.find(path);
    if (S_ISREG(status.st_mode) &&
        (earlier == before.end() || was_written(earlier->second, status)))
      files.push_back(path);
  }
  return files;
}

}  // namespace toporank
