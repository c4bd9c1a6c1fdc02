#include "cli/private_folder.hpp"

#include <sys/stat.h>

#include <cstdio>

#include "io/folders.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// Nothing can be removed from a read-only folder.
void unlock_folders(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(path, ignored))) return;
  fs::permissions(path, fs::perms::owner_all, ignored);
  for (const fs::path& entry : entries_of(path)) unlock_folders(entry);
}

void remove_folder(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  unlock_folders(path);
  fs::remove_all(path);
}

}  // namespace

PrivateFolder::PrivateFolder(const fs::path& prefix) {
  std::string name = prefix.string() + "XXXXXX";
  if (!mkdtemp(name.data()))
    throw fs::filesystem_error("", prefix.parent_path(), {errno, std::generic_category()});
  path_ = name;
}

PrivateFolder::~PrivateFolder() {
  try {
    remove_folder(path_);
  } catch (const std::exception&) {
    std::fprintf(stderr, "toporank: cannot remove all of %s; please delete it\n",
                 printable(path_.native()).c_str());
  }
}

void PrivateFolder::renew() const {
  remove_folder(path_);
  if (mkdir(path_.c_str(), S_IRWXU) != 0)
    throw fs::filesystem_error("", path_, {errno, std::generic_category()});
}

}  // namespace toporank
