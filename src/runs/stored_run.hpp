#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "model/run_record.hpp"

/// A run on the disk. A finished one is one file. Until then it is a folder with the file of its
/// header, and one of snapshots for each node. There each rank has two slots, which it writes in
/// turn, so one is always whole.
namespace toporank {

/// From its file, or from a folder that has that as run.txt. Nothing if the run has not finished,
/// and some rank has left no snapshot.
std::optional<RunRecord> read_run(const std::filesystem::path& path);

/// Only the owner can read it, since a command line may hold a password.
void write_run(const std::filesystem::path& file, const RunRecord& run);

/// A rank's counts so far. All ranks take their nth at about the same time.
struct Snapshot {
  int nth = 0;
  RunCounts counts;
};

/// Makes the folder.
void begin_snapshots(const std::filesystem::path& folder, const RunHeader& header);

/// Where one rank writes. It opens its node's file once, since a file system's metadata server is
/// what a large job would overload.
class SnapshotSlots {
 public:
  SnapshotSlots(const std::filesystem::path& folder, int ranks, int first_rank_on_node,
                int rank_on_node);
  ~SnapshotSlots();
  SnapshotSlots(const SnapshotSlots&) = delete;
  SnapshotSlots& operator=(const SnapshotSlots&) = delete;

  /// A failure only loses this snapshot.
  void write(Snapshot snapshot);

 private:
  bool is_open() const;

  std::filesystem::path path_;  ///< Empty once it has been opened.
  int ranks_;
  int rank_on_node_;
  int file_ = -1;
  std::pair<dev_t, ino_t> identity_{};
};

/// Nothing if the slot is empty or torn.
std::optional<Snapshot> read_slot(std::string_view slot, int ranks);

/// Removes what belongs to the snapshots, and then the folder if it is empty.
void remove_snapshots(const std::filesystem::path& folder);

}  // namespace toporank
