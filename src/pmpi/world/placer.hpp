#pragma once

#include <optional>

#include "pmpi/world/fingerprint.hpp"
#include "pmpi/world/hazards.hpp"
#include "profile/choice.hpp"
#include "profile/job_folder.hpp"
#include "profile/trials.hpp"

namespace toporank {

/// What the root has decided about the order of MPI_COMM_WORLD.
struct WorldDecision {
  std::optional<JobFolder> folder;         ///< Where this run is to be learnt.
  std::optional<PlacementFile> placement;  ///< Set if ranks should move.
  std::string reason;                      ///< Why not; empty if nothing has been learnt yet.
  std::string problem;                     ///< With the profile, if there was one.
  std::vector<int> launch_nodes{};         ///< By launch rank.
  std::string trial{};
  std::uint64_t key = 0;
  bool is_tuned = false;

  /// The node of each rank, if the placement is used.
  std::vector<int> placed_nodes() const;
  int moved() const;

  /// Sets what the header says of placing.
  void describe_in(RunHeader& header, const Options& options) const;
};

/// What the first rank of each kind finds out about itself before a placement is planned.
struct Examination {
  Hazards hazards;
  std::vector<Variable> variables;
  std::vector<Variable> host_variables;

  void serialize(auto& archive) { archive(hazards, variables, host_variables); }
};

/// The root's part of placing. It makes no MPI call.
class Placer {
 public:
  Placer(std::string_view program, std::vector<Fingerprint> ranks, const Options& options);

  /// Decides from the profile alone, or returns nothing if a placement must be planned.
  std::optional<WorldDecision> decide_from_cache();

  /// The ranks whose Examination plan() needs, ascending.
  std::vector<int> ranks_to_examine() const;

  WorldDecision plan(RankLayout layout, const std::vector<Examination>& examinations,
                     Workers& workers);

  /// The decision to leave the job alone.
  WorldDecision refuse(std::string reason) const;

 private:
  std::string obstacle() const;
  std::uint64_t cache_key() const;
  std::uint64_t difference() const;
  std::string describe_difference(const std::vector<Examination>& examinations) const;
  std::optional<WorldDecision> decide_on_trial();
  std::string gpu_refusal(const RankLayout& layout, TradingRules& rules) const;
  WorldDecision decide_on(PlacementFile placement,
                          const std::optional<std::string>& objection) const;

  std::vector<Fingerprint> ranks_;
  const Options& options_;
  std::vector<int> classes_;
  int first_unlike_ = 0;  ///< The first rank that was not started like rank 1, or 0.
  std::optional<JobFolder> folder_;
  std::optional<Trial> trial_;
  std::vector<Traffic> runs_;
  std::uint64_t key_ = 0;
  std::optional<PlacementFile> cached_;
};

}  // namespace toporank
