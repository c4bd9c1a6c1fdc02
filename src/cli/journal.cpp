#include "cli/journal.hpp"

#include <cstring>
#include <fstream>

#include "io/job_protocol.h"
#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// Calls `visit` with each entry's header, the path of its file, and a stream of what that held.
template <class Visitor>
void for_each_entry(const fs::path& folder, Visitor visit) {
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(folder, ignored)) {
    if (item.path().filename().string().starts_with('.')) continue;  // Not finished.
    std::ifstream entry(item.path(), std::ios::binary);
    JournalEntry header{};
    std::string path;
    if (entry.read(reinterpret_cast<char*>(&header), sizeof header) &&
        std::getline(entry, path, '\0'))
      visit(header, fs::path(path), entry);
  }
}

bool restore(const JournalEntry& before, const fs::path& path, std::istream& contents) {
  std::error_code error;
  if (before.mode == 0) {
    if (fs::is_regular_file(fs::symlink_status(path, error))) return fs::remove(path, error);
    return true;
  }
  fs::create_directories(path.parent_path(), error);
  // In place, so that its other names are restored too.
  std::ofstream file(path, std::ios::binary);
  if (before.size > 0) file << contents.rdbuf();
  file.close();
  fs::permissions(path, static_cast<fs::perms>(before.mode) & fs::perms::mask, error);
  return file.good();
}

}  // namespace

Journal::Journal() {
  std::string name = fs::absolute(".toporank-verify-XXXXXX");
  if (!mkdtemp(name.data())) {
    fail(Fault::output,
         "verify keeps copies of the program's files in the working directory, and cannot: {}",
         std::strerror(errno));
  }
  folder_ = name;
}

Journal::~Journal() {
  try {
    bool is_needed = false;
    for_each_entry(folder_,
                   [&](const JournalEntry& before, const fs::path& path, std::istream& contents) {
                     // The launch can have changed no file that we may not write.
                     const bool is_read_only = access(path.c_str(), W_OK) != 0 && errno != ENOENT;
                     if (is_accepted_ || is_read_only || restore(before, path, contents)) return;
                     fmt::print(stderr, "toporank: cannot restore {}; what it held is kept in {}\n",
                                printable(path.string()), printable(folder_.string()));
                     is_needed = true;
                   });
    if (!is_needed) fs::remove_all(folder_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "toporank: %s\n", error.what());
  }
}

std::map<fs::path, std::int64_t> Journal::written_files() const {
  std::map<fs::path, std::int64_t> files;
  for_each_entry(folder_, [&](const JournalEntry& before, const fs::path& path, std::istream&) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) files[path] = before.is_appended_to ? before.size : 0;
  });
  return files;
}

}  // namespace toporank
