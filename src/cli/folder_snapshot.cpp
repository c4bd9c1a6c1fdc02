#include "cli/folder_snapshot.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "cli/deferred_signals.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_redirected_text = 1 << 20;

void check(bool has_worked, const fs::path& path) {
  if (!has_worked) throw fs::filesystem_error("", path, {errno, std::generic_category()});
}

void write_file(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  check(file.good(), path);
}

/// Where the file system can share blocks between files, a copy takes no time and no room.
bool clone_file(const fs::path& from, const fs::path& to) {
  const int source = open(from.c_str(), O_RDONLY | O_NONBLOCK);
  const int target = open(to.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  const bool has_worked = source >= 0 && target >= 0 && ioctl(target, FICLONE, source) == 0;
  for (const int descriptor : {source, target}) {
    if (descriptor >= 0) close(descriptor);
  }
  return has_worked;
}

void copy_contents(const fs::path& from, const fs::path& to) {
  if (clone_file(from, to)) return;
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  fs::permissions(to, fs::perms::owner_read | fs::perms::owner_write);
}

/// Programs look for the newest checkpoint, and make for what is out of date.
void set_mode_and_times(const fs::path& path, const struct stat& status) {
  // The copy may have another owner, whose rights a set-user-ID program must not get.
  const mode_t kept = S_ISDIR(status.st_mode) ? ALLPERMS : ACCESSPERMS;
  if (!S_ISLNK(status.st_mode)) fs::permissions(path, fs::perms(status.st_mode & kept));
  const std::array times{status.st_atim, status.st_mtim};
  check(utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) == 0, path);
}

}  // namespace

std::optional<std::string> small_text_in(const fs::path& file) {
  std::error_code not_a_file;
  const std::uintmax_t size = fs::file_size(file, not_a_file);
  if (not_a_file || size > max_redirected_text) return std::nullopt;
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)) ||
      text.find('\0') != std::string::npos)
    return std::nullopt;
  return text;
}

bool copy_redirected(const fs::path& from, const fs::path& to, const PathRedirection& redirection) {
  const std::optional<std::string> text = small_text_in(from);
  if (!text) {
    copy_contents(from, to);
    return false;
  }
  const std::string redirected = redirection.in_text(*text);
  write_file(to, redirected);
  return redirected != *text;
}

FolderSnapshot::FolderSnapshot(const fs::path& folder, const FolderListing& listing,
                               const fs::path& store, const PathRedirection& redirection) {
  std::map<std::pair<dev_t, ino_t>, fs::path> first_names;
  for (const auto& [path, status] : listing) {
    DeferredSignals::throw_if_pending();
    const fs::path original = folder / path;
    const std::pair identity{status.st_dev, status.st_ino};
    Entry entry{path, status};
    try {
      if (S_ISLNK(status.st_mode)) {
        entry.source = redirection.in_link(fs::read_symlink(original), path.parent_path());
      } else if (!S_ISREG(status.st_mode)) {
        // A socket or a device is more than its file.
        if (!S_ISDIR(status.st_mode) && !S_ISFIFO(status.st_mode)) continue;
      } else if (const auto first = first_names.find(identity); first != first_names.end()) {
        entry.earlier_name = first->second;
      } else if (access(original.c_str(), R_OK) != 0 && errno == EACCES) {
        entry.status.st_mode = S_IFREG;
      } else {
        entry.source = store / std::to_string(entries_.size());
        if (copy_redirected(original, entry.source, redirection)) redirected_files_.push_back(path);
        if (status.st_nlink > 1) first_names[identity] = path;
      }
      entries_.push_back(std::move(entry));
    } catch (const fs::filesystem_error& error) {
      // It is no failure that the user has just removed the file.
      if (fs::exists(fs::symlink_status(original)))
        throw fs::filesystem_error("", original, error.code());
    }
  }
}

void FolderSnapshot::Entry::create_in(const fs::path& folder) const {
  const fs::path copy = folder / path;
  if (S_ISDIR(status.st_mode)) {
    check(mkdir(copy.c_str(), S_IRWXU) == 0, copy);
  } else if (S_ISFIFO(status.st_mode)) {
    check(mkfifo(copy.c_str(), S_IRWXU) == 0, copy);
  } else if (S_ISLNK(status.st_mode)) {
    fs::create_symlink(source, copy);
  } else if (!earlier_name.empty()) {
    fs::create_hard_link(folder / earlier_name, copy);
  } else if (source.empty()) {
    write_file(copy, "");
  } else {
    copy_contents(source, copy);
  }
}

void FolderSnapshot::copy_to(const fs::path& folder) const {
  for (const Entry& entry : entries_) {
    DeferredSignals::throw_if_pending();
    entry.create_in(folder);
  }
  // Last and from the inside out, since a folder may be read-only.
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry)
    set_mode_and_times(folder / entry->path, entry->status);
}

}  // namespace toporank
