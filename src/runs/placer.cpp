#include "runs/placer.hpp"

#include <algorithm>
#include <bit>

#include "hardware/switches.hpp"
#include "io/job_protocol.h"
#include "model/random.hpp"
#include "runs/back_off.hpp"
#include "runs/workload.hpp"

namespace toporank {

void WorldDecision::describe_in(RunHeader& header, const Options& options) const {
  header.trial = trial;
  header.placement_key = key;
  if (options.mode == Mode::advise) return;
  header.is_tuned = is_tuned;
  if (!placement) return;
  header.nodes = nodes_after(placement->new_rank, header.launch_nodes);
  header.moved = moved_by(placement->new_rank);
}

Placer::Placer(std::optional<JobFolder> folder, std::vector<int> nodes,
               std::vector<Fingerprint> ranks, const Options& options, int earlier_jobs)
    : folder_(std::move(folder)),
      nodes_(std::move(nodes)),
      ranks_(std::move(ranks)),
      options_(options.for_placing()),
      earlier_jobs_(earlier_jobs),
      scrambles_(std::getenv(TOPORANK_SCRAMBLE_VARIABLE) != nullptr) {
  if (nodes_.size() != ranks_.size()) throw std::bad_alloc();
  std::vector<StartConditions> starts;
  for (Fingerprint& rank : ranks_) starts.push_back(std::move(rank.differences));
  likeness_ = likeness_of(starts, nodes_);
  if (const char* text = std::getenv(TOPORANK_TRIAL_VARIABLE); text && folder_)
    trial_ = Trial::parse(text);
}

std::uint64_t Placer::cache_key() const {
  std::uint64_t key = 0;
  std::vector<std::string> hosts;
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    const Fingerprint& of = ranks_[rank];
    for (const int number : {nodes_[rank], likeness_.classes[rank], of.named_gpus})
      key = mix(key, number);
    key = mix(mix(mix(key, of.place), of.code), of.has_read_local_rank);
    if (nodes_[rank] == std::ssize(hosts)) hosts.push_back(of.host);
  }
  for (const OptionSpec& spec : option_table()) {
    if (spec.shapes_placement) key = mix(key, spec.fingerprint(options_));
  }
  for (const int node : order_by_name(hosts)) key = mix(key, node);
  if (!options_.workload.given()) return key;
  for (const double number : sketch_of(history_.traffic.front()))
    key = mix(key, std::bit_cast<std::uint64_t>(number));
  return key;
}

std::optional<WorldDecision> Placer::decide_from_cache() {
  for (const Fingerprint& rank : ranks_) {
    if (rank.obstacle.empty()) continue;
    WorldDecision decision = refuse(rank.obstacle);
    decision.needs_launcher = true;
    return decision;
  }
  if (scrambles_ && std::ranges::max(nodes_) == 0)
    return refuse("the job has only one node, and scrambling its ranks needs two nodes");
  if (scrambles_) return std::nullopt;
  if (folder_) {
    std::vector<RunRecord> runs = folder_->recent_runs();
    if (!trial_ && !folder_->hold() && has_overrun_twice(runs)) folder_->set_hold(Hold::slower);
    if (const auto hold = folder_->hold(); hold && !trial_)
      return refuse(reason_for(*hold, *folder_));
    history_ = History::of(std::move(runs));
  }
  if (options_.workload.given())
    history_.traffic = {load_traffic_for(static_cast<int>(ranks_.size()), options_.workload)};
  if (history_.traffic.empty()) return refuse("");
  if (!folder_) return std::nullopt;
  key_ = cache_key();
  if (trial_) return decide_on_trial();
  cached_ = folder_->placement(key_);
  if (!cached_) return std::nullopt;
  const auto objection = objection_to(*cached_, history_, options_);
  if (objection && !has_same_traffic(*cached_, history_.traffic.front())) return std::nullopt;
  return decide_on(std::move(*cached_), objection);
}

/// A candidate is planned once, and then used whatever it promises.
std::optional<WorldDecision> Placer::decide_on_trial() {
  if (trial_->candidate == 0) return refuse("this is a trial of launch order");
  std::optional<PlacementFile> placement =
      folder_->placement(trial_->key_for(key_), JobFolder::Shelf::trial);
  return placement ? std::optional(decide_on(std::move(*placement), std::nullopt)) : std::nullopt;
}

/// Programs choose a GPU by their rank in the node, which can be kept, or in the world.
std::string Placer::gpu_refusal(const RankLayout& layout, Constraints& constraints) const {
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    const int installed = layout.nodes[layout.bindings[rank].location.node].gpus;
    const int named = ranks_[rank].named_gpus;
    const int visible = named < 0 ? installed : named;
    constraints.keeps_local_order |=
        visible > 0 || installed > 0 || ranks_[rank].has_read_local_rank;
    if (visible > 1 && !options_.allow.gpus) {
      return fmt::format(
          "rank {} sees {} GPUs, and may choose one by its world rank; if the program goes by its "
          "rank in the node, or uses none, set TOPORANK_ALLOW=gpus",
          rank, visible);
    }
  }
  return "";
}

PlacementFile Placer::find_order(RankLayout layout, Workers& workers) {
  Constraints constraints{.classes = likeness_.classes};
  if (std::string refusal = gpu_refusal(layout, constraints); !refusal.empty())
    return {std::move(layout), {}, 0, std::move(refusal), {}};
  if (scrambles_) return scrambled_order(std::move(layout), constraints, options_, earlier_jobs_);
  const char* basis =
      options_.workload.given() ? "for the given traffic, " : "going by the last run, ";
  if (!trial_)
    return replan(cached_, history_.traffic, std::move(layout), constraints, options_, workers,
                  basis);
  const Candidate& candidate = candidates()[trial_->candidate];
  const std::vector traffic{candidate.traffic_from(history_.traffic.front())};
  return replan({}, traffic, std::move(layout), constraints, candidate.options_from(options_),
                workers, basis);
}

WorldDecision Placer::plan(RankLayout layout, Workers& workers) {
  PlacementFile placement = find_order(std::move(layout), workers);
  if (scrambles_) return decide_on(std::move(placement), std::nullopt);
  try {
    if (trial_) {
      folder_->keep_placement(trial_->key_for(key_), placement, JobFolder::Shelf::trial);
    } else if (folder_) {
      folder_->keep_placement(key_, placement);
    }
  } catch (const Error&) {
    // The placement is as good without a cache, and the end of the run tells of the folder.
  }
  const auto objection = trial_ ? std::nullopt : objection_to(placement, history_, options_);
  return decide_on(std::move(placement), objection);
}

WorldDecision Placer::refuse(std::string reason) const {
  return {.reason = std::move(reason),
          .problem = folder_ ? folder_->damage() : "",
          .trial = trial_ ? trial_->text() : "",
          .key = key_};
}

/// How the ranks differ is added only now, since another difference may give the same classes.
WorldDecision Placer::decide_on(PlacementFile placement,
                                const std::optional<std::string>& objection) const {
  WorldDecision decision = refuse(objection.value_or(placement.reason));
  Constraints unused;
  decision.sees_several_gpus =
      placement.new_rank.empty() && !gpu_refusal(placement.layout, unused).empty();
  decision.needs_launcher = placement.is_held_by_classes || decision.sees_several_gpus;
  if (placement.is_held_by_classes) decision.reason += ": " + likeness_.difference;
  decision.is_tuned = placement.is_tuned && has_same_traffic(placement, history_.traffic.front());
  decision.is_scrambled = scrambles_;
  if (objection || placement.new_rank.empty()) return decision;
  if (!likeness_.difference.empty())
    placement.reason =
        "only ranks that were started alike trade places, and " + likeness_.difference;
  decision.placement = std::move(placement);
  return decision;
}

}  // namespace toporank
