#include "runs/stored_run.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "formats/layout_file.hpp"
#include "io/folders.hpp"
#include "io/output_files.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "runs/run_file.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view slot_mark = "toporank-snapshot-1";
constexpr std::string_view node_file_extension = ".snapshots";
constexpr size_t slot_bytes = 64 << 10;
constexpr size_t head_bytes = 64;
constexpr size_t max_flows = 512;

/// The length of the text that follows a slot's head, or zero.
size_t length_in(std::string_view head) {
  if (take_word(head) != slot_mark) return 0;
  return std::min(parse_number<size_t>(take_word(head)).value_or(0), slot_bytes - head_bytes);
}

std::pair<dev_t, ino_t> identity_of(int file) {
  struct stat status {};
  fstat(file, &status);
  return {status.st_dev, status.st_ino};
}

std::vector<fs::path> node_files(const fs::path& folder) {
  return entries_of(folder, fmt::format("*{}", node_file_extension).c_str());
}

/// Adds to each rank's snapshots. It reads no further than the slots are filled.
void read_node_file(const fs::path& path, std::vector<std::vector<Snapshot>>& of_rank) {
  std::ifstream file(path, std::ios::binary);
  std::string slot(head_bytes, '\0');
  for (size_t index = 0; index < 2 * of_rank.size(); ++index) {
    if (!file.seekg(static_cast<std::streamoff>(index * slot_bytes)).read(slot.data(), head_bytes))
      return;
    slot.resize(head_bytes + length_in({slot.data(), head_bytes}));
    file.read(slot.data() + head_bytes, static_cast<std::streamsize>(slot.size() - head_bytes));
    if (auto snapshot = read_slot(slot, static_cast<int>(of_rank.size())))
      of_rank[snapshot->counts.times.front().rank].push_back(std::move(*snapshot));
  }
}

/// Returns whether all ranks have one.
bool add_snapshots(const fs::path& folder, RunRecord& run) {
  std::vector<std::vector<Snapshot>> of_rank(run.header.ranks);
  for (const fs::path& file : node_files(folder)) read_node_file(file, of_rank);
  // The job may have ended while some ranks were writing, so the last that all have is taken.
  int common = std::numeric_limits<int>::max();
  for (std::vector<Snapshot>& snapshots : of_rank) {
    if (snapshots.empty()) return false;
    if (snapshots.front().nth > snapshots.back().nth)
      std::swap(snapshots.front(), snapshots.back());
    common = std::min(common, snapshots.back().nth);
  }
  for (std::vector<Snapshot>& snapshots : of_rank)
    run.counts.add(
        std::move((snapshots.back().nth == common ? snapshots.back() : snapshots.front()).counts));
  return true;
}

}  // namespace

std::optional<RunRecord> read_run(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return read_run_file(TextFile::read(path));
  // Another job may be making or removing the folder just now.
  if (node_files(path).empty() && !fs::exists(path / run_file_name, ignored)) return std::nullopt;
  RunRecord run = read_run_file(TextFile::read(path / run_file_name));
  const bool is_only_header = run.is_partial && run.counts.times.empty();
  if (is_only_header && !add_snapshots(path, run)) return std::nullopt;
  return run;
}

void write_run(const fs::path& file, const RunRecord& run) {
  StagedFile staged(file, owner_only);
  staged.write(run_file_text(run));
  staged.commit();
}

void begin_snapshots(const fs::path& folder, const RunHeader& header) {
  make_folder(folder);
  write_run(folder / run_file_name, {.header = header, .is_partial = true});
}

SnapshotSlots::SnapshotSlots(const fs::path& folder, int ranks, int first_rank_on_node,
                             int rank_on_node)
    : path_(folder / fmt::format("node-of-rank-{}{}", first_rank_on_node, node_file_extension)),
      ranks_(ranks),
      rank_on_node_(rank_on_node) {}

SnapshotSlots::~SnapshotSlots() {
  if (is_open()) close(file_);
}

/// The program may have closed all its descriptors, and have a file of its own under ours.
bool SnapshotSlots::is_open() const { return file_ >= 0 && identity_of(file_) == identity_; }

void SnapshotSlots::write(Snapshot snapshot) {
  RunRecord share{{.ranks = ranks_}, std::move(snapshot.counts)};
  share.counts.flows = thinned(std::move(share.counts.flows), max_flows, ranks_);
  std::string text = run_file_text(share);
  // The lightest groups come last.
  for (auto& groups = share.counts.groups; text.size() > slot_bytes - head_bytes;
       text = run_file_text(share)) {
    if (groups.empty()) return;
    groups.resize(groups.size() / 2);
  }
  const std::string head =
      fmt::format("{} {} {} {}", slot_mark, text.size(), snapshot.nth, digest(text, snapshot.nth));
  text.insert(0, fmt::format("{:{}}\n", head, head_bytes - 1));
  if (!path_.empty()) {
    file_ = open(std::exchange(path_, {}).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, owner_only);
    identity_ = identity_of(file_);
  }
  const auto offset = static_cast<off_t>((2 * rank_on_node_ + snapshot.nth % 2) * slot_bytes);
  if (is_open()) std::ignore = pwrite(file_, text.data(), text.size(), offset);
}

std::optional<Snapshot> read_slot(std::string_view slot, int ranks) try {
  const auto head = words(slot.substr(0, head_bytes));
  if (head.size() != 4 || slot.size() < head_bytes) return std::nullopt;
  const std::string_view text = slot.substr(head_bytes, length_in(slot.substr(0, head_bytes)));
  const int nth = parse_number<int>(head[2]).value_or(-1);
  if (parse_number<std::uint64_t>(head[3]) != digest(text, nth)) return std::nullopt;
  RunRecord share = read_run_file({"a snapshot", std::string(text)});
  if (share.header.ranks != ranks || share.counts.times.size() != 1) return std::nullopt;
  return Snapshot{nth, std::move(share.counts)};
} catch (const Error&) {
  return std::nullopt;
}

void remove_snapshots(const fs::path& folder) {
  std::vector<fs::path> own = node_files(folder);
  own.insert(own.end(), {folder / run_file_name, folder / ranks_file_name});
  for (const fs::path& path : own) unlink(path.c_str());
  rmdir(folder.c_str());
}

}  // namespace toporank
