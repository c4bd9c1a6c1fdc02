#pragma once

#include <filesystem>
#include <optional>

#include "io/output_files.hpp"
#include "model/run_record.hpp"
#include "runs/workload.hpp"

/// The folder that mode=record writes: a run, its ranks' bindings, and two matrices for other
/// tools.
namespace toporank {

/// Notes that a run is about to be recorded there. If it leaves nothing, that shows.
void expect_recording(const std::filesystem::path& folder);

/// Returns a new subfolder for the run's snapshots, as an absolute path.
std::filesystem::path begin_recording(const std::filesystem::path& folder, const RunHeader& header,
                                      const RankLayout& layout);

bool is_recording(const std::filesystem::path& folder);
Workload read_recording(const std::filesystem::path& folder);

/// Takes the flows a few senders at a time, so that nobody holds the whole matrix.
class RecordingWriter {
 public:
  /// The recording goes into the folder above `snapshots`, and takes their place.
  RecordingWriter(const std::filesystem::path& snapshots, RunRecord run);

  /// Besides those of the run itself. After these, no more come from a rank below `end`.
  void add_flows(std::vector<Flow> flows, int end);

  /// Replaces the folder's recording, which moves into a subfolder. Returns the closing line.
  std::string publish(const RankLayout& layout);

 private:
  struct Matrix {
    StagedFile file;
    const char* unit;
    Weight Flow::*amount;
    std::int64_t entries = 0;
    double total = 0;
  };
  std::string header_of(const Matrix& matrix) const;

  std::filesystem::path snapshots_;
  std::filesystem::path folder_;
  RunRecord run_;  ///< With the flows that are not written yet.
  StagedFile run_file_;
  Matrix bytes_;
  Matrix messages_;
};

/// Makes a recording of the snapshots of a job that has ended, and returns their run. If they are
/// too few, it only removes them.
std::optional<RunRecord> publish_snapshots(const std::filesystem::path& snapshots);

}  // namespace toporank
