#pragma once

#include <filesystem>
#include <optional>

#include "io/output_files.hpp"
#include "model/binding.hpp"
#include "model/run_record.hpp"
#include "model/traffic.hpp"

/// The folder that mode=record writes.
namespace toporank {

/// A new subfolder for one run's snapshots, which holds them until it has written its recording.
std::filesystem::path unfinished_folder_in(const std::filesystem::path& folder);

/// Notes that a run is about to be recorded there. If it leaves nothing, that shows.
void expect_recording(const std::filesystem::path& folder);

struct Recording {
  Traffic traffic;
  double unit = 1;
  RankLayout layout;
  std::optional<RunRecord> run;  ///< The first release did not record this.
  bool is_stale = false;         ///< A later run was to replace it, but has left nothing.
};

bool is_recording(const std::filesystem::path& folder);
Recording read_recording(const std::filesystem::path& folder);

/// Takes the flows sender by sender, so that nobody holds the whole matrix.
class RecordingWriter {
 public:
  /// The recording goes into the folder above `snapshots`, and takes their place.
  RecordingWriter(const std::filesystem::path& snapshots, int ranks);

  void add_flows_of_next_rank(std::vector<Flow> flows);

  /// Replaces the folder's recording, which moves into a subfolder. `run` has all but the flows.
  void publish(const RankLayout& layout, const RunRecord& run);

  double total_bytes() const { return bytes_.total; }

 private:
  struct Matrix {
    StagedFile file;
    const char* unit;
    std::int64_t entries = 0;
    double total = 0;
  };
  std::string header_of(const Matrix& matrix) const;

  std::filesystem::path snapshots_;
  std::filesystem::path folder_;
  int ranks_;
  Matrix bytes_;
  Matrix messages_;
};

/// Makes a recording of the snapshots of a job that has ended, and returns their run. If they are
/// too few, it only removes them.
std::optional<RunRecord> publish_snapshots(const std::filesystem::path& snapshots);

}  // namespace toporank
