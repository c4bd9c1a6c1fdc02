#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/layout_file.hpp"
#include "model/run_record.hpp"

namespace toporank {

/// What a profile folder keeps at most. The oldest goes first.
struct ProfileLimits {
  size_t runs = 3;        ///< Of one job.
  size_t placements = 8;  ///< Of one job.
  size_t jobs = 64;
  std::uintmax_t bytes = 256 << 20;  ///< Only the newest job alone may pass this.
};

/// Why a job is held in launch order.
enum class Hold { differs, failed, slower, follows_nodes };
inline constexpr std::array hold_names{"differs", "failed", "slower", "follows-nodes"};

/// One job's part of a profile folder: its last runs, and its cached placements. Every file appears
/// whole and is never changed, so jobs that share a folder need no lock.
class JobFolder {
 public:
  /// `key` is a digest of the job's programs and arguments.
  JobFolder(const std::filesystem::path& profile, std::string_view program, int ranks,
            std::uint64_t key, ProfileLimits limits = {});

  /// All jobs of a profile folder, the one that ran last first. These remove no damaged file.
  static std::vector<JobFolder> all_in(const std::filesystem::path& profile);

  /// The one of that program, or else whose name starts so.
  /// Throws if there is none, or more than one.
  static JobFolder named(const std::string& start, const std::filesystem::path& profile);

  /// Whether it has the form of a job's name, or is the start of one in the profile.
  static bool may_name_one(const std::string& start, const std::filesystem::path& profile);

  /// The job whose folder this is, or a copy of it. It removes no damaged file.
  static std::optional<JobFolder> at(const std::filesystem::path& folder);

  /// The job that has this run, or these snapshots.
  static JobFolder of_run(const std::filesystem::path& run) { return {run.parent_path(), true}; }

  const std::filesystem::path& path() const { return folder_; }
  std::filesystem::path profile() const { return folder_.parent_path(); }
  std::string name() const { return folder_.filename(); }
  int ranks() const { return ranks_; }

  /// Newest first, partial ones included. A damaged file is removed, and named in damage().
  std::vector<RunRecord> recent_runs();

  /// Returns the folder for a new run's snapshots, which also names the run. On a full disk the
  /// folder is not made.
  std::filesystem::path begin_run(const RunHeader& header) const;

  /// The run takes the place of its snapshots, if there are any. Returns its file.
  std::filesystem::path add_run(const RunRecord& run,
                                const std::filesystem::path& snapshots = {}) const;

  /// The candidates of `toporank tune` are kept apart, so that they push no other placement out.
  enum class Shelf { placement, trial };

  /// `key` is a digest of all but the traffic that the placement depends on.
  std::optional<PlacementFile> placement(std::uint64_t key, Shelf shelf = Shelf::placement);
  void keep_placement(std::uint64_t key, const PlacementFile& placement,
                      Shelf shelf = Shelf::placement) const;
  void drop_trial(std::uint64_t key) const;

  /// A run, or its snapshots, holds the job by an empty file of this name, which even a process
  /// that is crashing can make.
  static std::filesystem::path hold_mark(std::filesystem::path run, Hold hold);
  static void set_hold(const std::filesystem::path& run, Hold hold);
  void set_hold(Hold hold) const { set_hold(path_of_next_run(), hold); }

  /// The gravest, if there are several.
  std::optional<Hold> hold() const;

  /// Lets the job be placed again. Returns whether it was held in launch order.
  bool lift_hold() const;

  /// Removes all that toporank has put there.
  void forget() const;

  /// What was wrong with the last file that could not be used, and what became of it; or nothing.
  const std::string& damage() const { return damage_; }

 private:
  JobFolder(std::filesystem::path folder, bool removes_damage);

  template <class Read>
  auto read_or_discard(const std::filesystem::path& path, Read read);
  std::filesystem::path path_of_next_run() const;
  std::filesystem::path path_of_placement(std::uint64_t key, Shelf shelf) const;
  void make_own_folder() const;
  void trim_own_files() const;
  void trim_other_jobs() const;

  std::filesystem::path folder_;
  int ranks_;
  ProfileLimits limits_{};
  std::string damage_;
  bool removes_damage_ = true;
};

}  // namespace toporank
