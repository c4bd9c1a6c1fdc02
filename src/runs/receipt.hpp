#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// How the jobs of a launch tell the command that has started it what became of them. Nothing here
/// writes into a file, so it works on a full disk too.
namespace toporank {

/// What rank 0 of one MPI job has noted.
struct JobNote {
  enum class Stage : char {
    running = 'r',  ///< It has not reached MPI_Finalize.
    watched = 'w',  ///< It has left the closing line to the command.
    told = 't',     ///< It has said its closing line.
  };
  Stage stage = Stage::running;
  bool is_placed = false;
  /// The folder of its snapshots while it runs, and then the file of its run; empty if it has none.
  std::filesystem::path run{};
};

/// The command's side: a folder for the notes, which goes when this does.
class Receipt {
 public:
  /// In the first of these folders that can be written. The hosts of the job must share it.
  explicit Receipt(const std::vector<std::filesystem::path>& places);
  ~Receipt();
  Receipt(const Receipt&) = delete;
  Receipt& operator=(const Receipt&) = delete;

  /// The value for TOPORANK_RECEIPT_VARIABLE; empty if no folder could be made.
  const std::filesystem::path& folder() const { return folder_; }

  /// In the order in which they began.
  std::vector<JobNote> jobs() const;

  /// For the marks of io/job_protocol.h.
  bool has_mark(const char* mark) const;

 private:
  std::filesystem::path folder_;
};

/// A job's side, for its rank 0. Without a command that awaits it, it notes nothing.
class ReceiptEntry {
 public:
  ReceiptEntry();

  /// How many jobs of this launch have begun before this one.
  int earlier_jobs() const { return earlier_jobs_; }

  /// Replaces the note. Returns whether the command will find it.
  bool note(const JobNote& job) const;

 private:
  int earlier_jobs_ = 0;
  std::filesystem::path path_;
};

}  // namespace toporank
