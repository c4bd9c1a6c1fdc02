#include "cli/journal.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>

#include "hardware/host_list.hpp"
#include "io/journal_entry.h"
#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path file;
  JournalHeader header;
  std::streamoff start;

  std::ifstream contents() const {
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(start);
    return stream;
  }
};

/// By path, so a folder comes before what is in it.
std::map<fs::path, Entry> entries_in(const fs::path& folder) {
  std::map<fs::path, Entry> entries;
  for (const auto& item : fs::directory_iterator(folder)) {
    if (item.path().filename().string().starts_with('.'))
      continue;  // No entry, or not a whole one.
    std::ifstream stream(item.path(), std::ios::binary);
    JournalHeader header{};
    std::string path;
    if (stream.read(reinterpret_cast<char*>(&header), sizeof header) &&
        std::getline(stream, path, '\0'))
      entries[path] = {item.path(), header, stream.tellg()};
  }
  // What a process without the preload has put into a new folder is new too.
  for (auto& [path, entry] : entries) {
    for (fs::path above = path.parent_path(); above.has_relative_path();
         above = above.parent_path()) {
      const auto outer = entries.find(above);
      if (outer != entries.end() && !S_ISDIR(outer->second.header.mode)) entry.header = {};
    }
  }
  return entries;
}

/// A path that now leads through a link is not the one that was kept.
JournalHeader present_state(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path.parent_path(), ignored) == path.parent_path()
             ? journal_header_of(path.c_str())
             : JournalHeader{};
}

bool holds(const fs::path& path, const Entry& entry) {
  std::ifstream file(path, std::ios::binary);
  std::ifstream kept = entry.contents();
  return std::equal(std::istreambuf_iterator<char>(file), {}, std::istreambuf_iterator<char>(kept),
                    {});
}

/// Whatever is at the path is of the entry's type already.
bool put_back(const fs::path& path, const Entry& entry) {
  const JournalHeader& kept = entry.header;
  const bool is_there = present_state(path).mode != 0;
  std::ifstream contents = entry.contents();
  if (kept.mode == 0 || (S_ISDIR(kept.mode) && is_there)) return true;
  if (S_ISDIR(kept.mode)) return mkdir(path.c_str(), kept.mode | S_IRWXU) == 0;
  if (S_ISLNK(kept.mode)) {
    const std::string target(std::istreambuf_iterator<char>(contents), {});
    std::error_code ignored;
    if (is_there && fs::read_symlink(path, ignored) == target) return true;
    unlink(path.c_str());
    return symlink(target.c_str(), path.c_str()) == 0;
  }
  if (!is_there || !holds(path, entry)) {
    // In place, so that its other names are restored too.
    chmod(path.c_str(), kept.mode | S_IWUSR);
    std::ofstream file(path, std::ios::binary);
    if (kept.size > 0) file << contents.rdbuf();
    file.close();
    if (!file) return false;
    chmod(path.c_str(), kept.mode);
  }
  const std::array times{timespec{0, UTIME_OMIT}, kept.modified};
  utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
  return true;
}

}  // namespace

Journal::Journal() {
  std::string name = fs::absolute(TOPORANK_JOURNAL_PREFIX "XXXXXX");
  if (!mkdtemp(name.data())) {
    fail(Fault::output,
         "verify keeps copies of the program's files in the working directory, and cannot: {}",
         std::strerror(errno));
  }
  folder_ = name;
  std::ofstream(folder_ / (TOPORANK_JOURNAL_HOST_PREFIX + own_host_name())).put('\n');
}

Journal::~Journal() {
  try {
    const auto entries = entries_in(folder_);
    // A folder that holds something unknown is not empty, and so stays.
    for (auto inner = entries.rbegin(); inner != entries.rend(); ++inner) {
      const auto& [path, entry] = *inner;
      const mode_t type = present_state(path).mode & S_IFMT;
      if (type != 0 && type != (entry.header.mode & S_IFMT)) std::remove(path.c_str());
    }
    bool is_needed = false;
    for (const auto& [path, entry] : entries) {
      if (put_back(path, entry)) continue;
      fmt::print(stderr, "toporank: cannot restore {}; what it held is at the end of {}\n",
                 printable(path.string()), printable(entry.file.string()));
      is_needed = true;
    }
    if (!is_needed) fs::remove_all(folder_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "toporank: %s\n", error.what());
  }
}

void Journal::add_present_state_of(const Journal& other) const {
  for (const auto& [path, entry] : entries_in(other.folder_)) {
    const JournalHeader header = present_state(path);
    if (!add_journal_entry(folder_.c_str(), path.c_str(), &header))
      fail(Fault::output, "cannot keep a copy of {} in the working directory",
           printable(path.string()));
  }
}

std::vector<fs::path> Journal::written_files() const {
  std::vector<fs::path> files;
  for (const auto& [path, entry] : entries_in(folder_)) {
    const JournalHeader now = present_state(path);
    const timespec& before = entry.header.modified;
    if (S_ISREG(now.mode) &&
        (now.size != entry.header.size || now.modified.tv_sec != before.tv_sec ||
         now.modified.tv_nsec != before.tv_nsec || !holds(path, entry)))
      files.push_back(path);
  }
  return files;
}

}  // namespace toporank
