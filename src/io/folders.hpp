#pragma once

#include <filesystem>
#include <vector>

namespace toporank {

/// The entries whose names match a shell pattern, in ascending order. Another job may remove the
/// folder or an entry at any time, so that is no error.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder,
                                              const char* pattern = "*");

/// Makes a folder and those above it, unless they exist.
void make_folder(const std::filesystem::path& path);

/// The same, but if the folder itself is new, only its owner can look into it.
void make_private_folder(const std::filesystem::path& path);

}  // namespace toporank
