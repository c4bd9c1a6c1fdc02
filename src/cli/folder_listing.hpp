#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <map>
#include <vector>

namespace toporank {

/// What is in a folder and below it, by relative path; so a folder comes before its contents.
using FolderListing = std::map<std::filesystem::path, struct stat>;

/// Follows no link, and leaves out toporank's own folders and `profile`, which is canonical or
/// empty. `on_entry` may throw, to end a long search.
FolderListing list_folder(const std::filesystem::path& folder, const std::filesystem::path& profile,
                          const std::function<void(const struct stat&)>& on_entry = {});

/// Whether a file has been written or replaced between two looks at it.
bool was_written(const struct stat& before, const struct stat& after);

/// The regular files of `after` that are new, or have been written.
std::vector<std::filesystem::path> written_files(const FolderListing& before,
                                                 const FolderListing& after);

}  // namespace toporank
