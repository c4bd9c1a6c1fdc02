#include "runs/receipt.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "io/folders.hpp"
#include "io/job_protocol.h"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// A note is the target of a symbolic link: its stage, this or a dash, and its path.
constexpr char placed_sign = 'p';
constexpr const char* note_pattern = "job-*";

}  // namespace

Receipt::Receipt(const std::vector<fs::path>& places) {
  const std::string name = fmt::format(".toporank-{:08x}", std::random_device()());
  std::error_code ignored;
  for (const fs::path& place : places) {
    fs::path folder = fs::absolute(place / name, ignored).lexically_normal();
    if (mkdir(folder.c_str(), 0700) != 0) continue;
    folder_ = std::move(folder);
    return;
  }
}

Receipt::~Receipt() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

std::vector<JobNote> Receipt::jobs() const {
  std::vector<JobNote> notes;
  for (const fs::path& link : entries_of(folder_, note_pattern)) {
    std::error_code gone;
    const std::string text = fs::read_symlink(link, gone);
    if (text.size() >= 2)
      notes.push_back({JobNote::Stage{text[0]}, text[1] == placed_sign, text.substr(2)});
  }
  return notes;
}

bool Receipt::has_mark(const char* mark) const {
  return !folder_.empty() && access((folder_ / mark).c_str(), F_OK) == 0;
}

ReceiptEntry::ReceiptEntry() {
  const char* folder = std::getenv(TOPORANK_RECEIPT_VARIABLE);
  if (!folder || *folder == '\0') return;
  earlier_jobs_ = static_cast<int>(entries_of(folder, note_pattern).size());
  path_ = fs::path(folder) / fmt::format("job-{:08}-{:08x}", earlier_jobs_, std::random_device()());
}

bool ReceiptEntry::note(const JobNote& job) const {
  if (path_.empty()) return false;
  const std::string text = fmt::format("{}{}{}", static_cast<char>(job.stage),
                                       job.is_placed ? placed_sign : '-', job.run.string());
  unlink(path_.c_str());
  return symlink(text.c_str(), path_.c_str()) == 0;
}

}  // namespace toporank
