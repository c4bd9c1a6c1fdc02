#pragma once

#include <optional>

#include "runs/choice.hpp"
#include "runs/job_folder.hpp"
#include "runs/started_alike.hpp"
#include "runs/trials.hpp"

namespace toporank {

/// What each rank of a job that is to be placed tells the root. It is enough to find a cached
/// placement, and needs no hwloc.
struct Fingerprint {
  StartConditions differences;  ///< From rank 0.
  std::uint64_t code = 0;
  std::uint64_t place = 0;  ///< Its CPUs, its hardware and its switches.
  int named_gpus = -1;      ///< That the vendors' variables let it see; negative if none is set.
  bool has_read_local_rank = false;
  std::string obstacle{};  ///< Why the job cannot be placed, whatever its traffic.
  std::string host{};

  void serialize(auto& archive) {
    archive(differences, code, place, named_gpus, has_read_local_rank, obstacle, host);
  }
};

/// What the root has decided about the order of MPI_COMM_WORLD.
struct WorldDecision {
  std::optional<PlacementFile> placement{};  ///< Set if ranks should move.
  std::string reason{};                      ///< Why not; empty if nothing stands in the way.
  std::string problem{};                     ///< With the profile, if there was one.
  std::string trial{};
  std::uint64_t key = 0;
  bool is_tuned = false;
  bool is_scrambled = false;
  bool needs_launcher = false;     ///< What stands in the way would not if the launcher placed it.
  bool sees_several_gpus = false;  ///< So the launcher must also give each rank its own.
  std::vector<RunRecord> earlier{};  ///< From runs_to_compare().

  /// Sets what the header says of placing.
  void describe_in(RunHeader& header, const Options& options) const;
};

/// The root's part of placing.
class Placer {
 public:
  /// `nodes` and `ranks` are by launch rank. `earlier_jobs` of the same launch have been scrambled
  /// in other ways, if this one is to be.
  Placer(std::optional<JobFolder> folder, std::vector<int> nodes, std::vector<Fingerprint> ranks,
         const Options& options, int earlier_jobs);

  /// Decides from the profile alone, or returns nothing if a placement must be planned.
  std::optional<WorldDecision> decide_from_cache();

  WorldDecision plan(RankLayout layout, Workers& workers);

  /// The decision to leave the job alone.
  WorldDecision refuse(std::string reason) const;

  /// The job's last runs, once all is decided.
  std::vector<RunRecord> runs() && { return std::move(history_.runs); }

 private:
  std::uint64_t cache_key() const;
  std::optional<WorldDecision> decide_on_trial();
  std::string gpu_refusal(const RankLayout& layout, Constraints& constraints) const;
  PlacementFile find_order(RankLayout layout, Workers& workers);
  WorldDecision decide_on(PlacementFile placement,
                          const std::optional<std::string>& objection) const;

  std::optional<JobFolder> folder_;
  std::vector<int> nodes_;
  std::vector<Fingerprint> ranks_;
  Options options_;
  int earlier_jobs_;
  bool scrambles_;
  Likeness likeness_;
  std::optional<Trial> trial_;
  History history_;
  std::uint64_t key_ = 0;
  std::optional<PlacementFile> cached_;
};

}  // namespace toporank
