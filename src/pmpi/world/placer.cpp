#include "pmpi/world/placer.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "formats/workload.hpp"
#include "hardware/switches.hpp"
#include "model/random.hpp"

namespace toporank {

namespace fs = std::filesystem;

Placer::Placer(std::string_view program, std::vector<Fingerprint> ranks, const Options& options)
    : ranks_(std::move(ranks)), options_(options), classes_{-1} {
  const bool hosts_tell_all =
      std::all_of(ranks_.begin(), ranks_.end(), [&](const Fingerprint& rank) {
        return rank.start.host_environment ==
               ranks_[rank.first_rank_on_node].start.host_environment;
      });
  for (size_t rank = 0; hosts_tell_all && rank < ranks_.size(); ++rank)
    ranks_[rank].start.host_environment = 0;
  std::map<Start, int> known;
  for (int rank = 1; rank < std::ssize(ranks_); ++rank) {
    classes_.push_back(known.try_emplace(ranks_[rank].start, known.size()).first->second);
    if (first_unlike_ == 0 && classes_.back() > 0) first_unlike_ = rank;
  }
  if (!options.has_profile()) return;
  std::uint64_t job = 0;
  for (const Fingerprint& rank : ranks_) job = mix(job, rank.start.command);
  // Absolute, since the program may change its directory.
  folder_.emplace(fs::absolute(options.profile).lexically_normal(),
                  fs::path(program).filename().string(), ranks_.size(), job);
}

std::uint64_t Placer::cache_key() const {
  std::uint64_t key = python_sources_digest();
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    const Fingerprint& of = ranks_[rank];
    key = mix(mix(mix(mix(key, of.place), of.code), of.named_gpus), classes_[rank]);
    key = mix(key, of.has_read_local_rank);
  }
  for (const OptionSpec& spec : option_table()) {
    if (spec.shapes_placement) key = mix(key, spec.fingerprint(options_));
  }
  std::vector<std::string> hosts;
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (ranks_[rank].first_rank_on_node == static_cast<int>(rank))
      hosts.emplace_back(ranks_[rank].host.data());
  }
  for (const int node : order_by_name(hosts)) key = mix(key, node);
  if (!options_.workload.given()) return key;
  for (const double number : sketch_of(runs_.front()))
    key = mix(key, std::bit_cast<std::uint64_t>(number));
  return key;
}

std::optional<WorldDecision> Placer::decide_from_cache() {
  if (options_.workload.given()) {
    runs_.push_back(load_traffic_for(static_cast<int>(ranks_.size()), options_.workload));
  } else {
    runs_ = folder_->recent_runs();
  }
  if (runs_.empty()) return refuse("");
  if (!folder_) return std::nullopt;
  key_ = cache_key();
  cached_ = folder_->placement(key_);
  if (!cached_ || is_outdated(*cached_, runs_, options_)) return std::nullopt;
  return decide_on(std::move(*cached_));
}

std::vector<int> Placer::ranks_to_examine() const {
  std::set<std::pair<std::uint64_t, std::uint64_t>> programs;
  std::vector<int> chosen;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    const bool is_new = programs.emplace(ranks_[rank].code, ranks_[rank].start.command).second;
    if (is_new || (first_unlike_ > 0 && (rank == 1 || rank == first_unlike_)))
      chosen.push_back(rank);
  }
  return chosen;
}

/// Programs choose a GPU by their rank in the node, which can be kept, or in the world.
std::string Placer::gpu_refusal(const RankLayout& layout, TradingRules& rules) const {
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    const int installed = layout.nodes[layout.bindings[rank].location.node].gpus;
    const auto named = static_cast<int>(ranks_[rank].named_gpus);
    const int visible = named < 0 ? installed : named;
    rules.keep_local_order |= visible > 0 || installed > 0;
    if (visible > 1 && !options_.allow.gpus) {
      return fmt::format(
          "rank {} sees {} GPUs, and may choose one by its world rank; if the program goes by its "
          "rank in the node, or uses none, set TOPORANK_ALLOW=gpus",
          rank, visible);
    }
  }
  return "";
}

WorldDecision Placer::plan(RankLayout layout, const std::vector<Examination>& examinations,
                           Workers& workers) {
  TradingRules rules{classes_};
  std::string refusal = gpu_refusal(layout, rules);
  for (const Fingerprint& rank : ranks_) rules.keep_local_order |= rank.has_read_local_rank != 0;
  for (const Examination& examination : examinations) {
    if (refusal.empty()) refusal = examination.hazards.refusal;
    rules.keep_local_order |= examination.hazards.reads_local_rank;
  }
  PlacementFile placement =
      refusal.empty() ? replan(cached_, runs_, std::move(layout), rules, options_, workers)
                      : PlacementFile{std::move(layout), {}, 0, refusal, {}};
  if (placement.reason == unlike_ranks_reason) {
    const Start& first = ranks_[1].start;
    const Start& other = ranks_[first_unlike_].start;
    const auto kind = first.environment == other.environment ? &Examination::host_variables
                                                             : &Examination::variables;
    placement.reason += fmt::format(
        ": ranks 1 and {} differ in {}", first_unlike_,
        difference_between(first, examinations[1].*kind, other, examinations[first_unlike_].*kind));
  }
  try {
    if (folder_) folder_->keep_placement(key_, placement);
  } catch (const Error&) {
    // The placement is as good without a cache, and the end of the run tells of the folder.
  }
  return decide_on(std::move(placement));
}

WorldDecision Placer::refuse(std::string reason) const {
  return {folder_, std::nullopt, std::move(reason), folder_ ? folder_->damage() : ""};
}

WorldDecision Placer::decide_on(PlacementFile placement) const {
  const auto objection = objection_to(placement, runs_, options_);
  WorldDecision decision = refuse(objection.value_or(""));
  if (!objection) decision.placement = std::move(placement);
  return decision;
}

}  // namespace toporank
