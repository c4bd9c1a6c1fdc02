#include "pmpi/world/placer.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "formats/workload.hpp"
#include "hardware/switches.hpp"
#include "io/job_protocol.h"
#include "model/random.hpp"

namespace toporank {

namespace fs = std::filesystem;

std::vector<int> WorldDecision::placed_nodes() const {
  std::vector<int> nodes = launch_nodes;
  for (size_t process = 0; placement && process < nodes.size(); ++process)
    nodes[placement->new_rank[process]] = launch_nodes[process];
  return nodes;
}

int WorldDecision::moved() const {
  int count = 0;
  for (int process = 0; placement && process < std::ssize(launch_nodes); ++process)
    count += placement->new_rank[process] != process;
  return count;
}

void WorldDecision::describe_in(RunHeader& header, const Options& options) const {
  const bool is_used = options.mode != Mode::advise;
  header.nodes = is_used ? placed_nodes() : launch_nodes;
  header.launch_nodes = launch_nodes;
  header.moved = is_used ? moved() : 0;
  header.trial = trial;
  header.placement_key = key;
  header.is_tuned = is_used && is_tuned;
}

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
  if (const char* text = std::getenv(TOPORANK_TRIAL_VARIABLE)) trial_ = Trial::parse(text);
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

std::uint64_t Placer::difference() const {
  return digest_of_difference(ranks_[1].start, ranks_[first_unlike_].start);
}

std::string Placer::describe_difference(const std::vector<Examination>& examinations) const {
  const Start& first = ranks_[1].start;
  const Start& other = ranks_[first_unlike_].start;
  const auto kind = first.environment == other.environment ? &Examination::host_variables
                                                           : &Examination::variables;
  return fmt::format(
      "ranks 1 and {} differ in {}", first_unlike_,
      difference_between(first, examinations[1].*kind, other, examinations[first_unlike_].*kind));
}

std::string Placer::obstacle() const {
  for (const Fingerprint& rank : ranks_) {
    switch (rank.obstacle) {
      case Obstacle::no_proc: return "/proc does not tell how the ranks were started";
      case Obstacle::early_session: return "an MPI session was opened before MPI_Init";
      case Obstacle::only_sessions:
        return "the program uses only MPI sessions, which are counted but not placed";
      case Obstacle::none: break;
    }
    if (rank.read_rank_from.front() == '\0' || options_.allow.rank_variable) continue;
    return fmt::format(
        "the program has read or copied {} before MPI_Init; if it does not use that value, set "
        "TOPORANK_ALLOW=rank_variable",
        rank.read_rank_from.data());
  }
  return "";
}

std::optional<WorldDecision> Placer::decide_from_cache() {
  if (std::string reason = obstacle(); !reason.empty()) return refuse(std::move(reason));
  if (options_.workload.given()) {
    runs_.push_back(load_traffic_for(static_cast<int>(ranks_.size()), options_.workload));
  } else {
    runs_ = traffic_to_go_by(folder_->recent_runs());
  }
  if (runs_.empty()) return refuse("");
  if (!folder_) return std::nullopt;
  key_ = cache_key();
  if (trial_) return decide_on_trial();
  cached_ = folder_->placement(key_);
  if (cached_ && cached_->difference != 0 && cached_->difference != difference()) cached_.reset();
  if (!cached_) return std::nullopt;
  const auto objection = objection_to(*cached_, runs_, options_);
  if (objection && !has_same_traffic(*cached_, runs_.front())) return std::nullopt;
  return decide_on(std::move(*cached_), objection);
}

/// A candidate is planned once, and then used whatever it promises.
std::optional<WorldDecision> Placer::decide_on_trial() {
  if (trial_->candidate == 0) return refuse("this is a trial of launch order");
  std::optional<PlacementFile> placement =
      folder_->placement(trial_->key_for(key_), JobFolder::Shelf::trial);
  return placement ? std::optional(decide_on(std::move(*placement), std::nullopt)) : std::nullopt;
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
  rules.basis = options_.workload.given() ? "for the given traffic, " : "going by the last run, ";
  std::string refusal = gpu_refusal(layout, rules);
  for (const Fingerprint& rank : ranks_) rules.keep_local_order |= rank.has_read_local_rank != 0;
  for (const Examination& examination : examinations) {
    if (refusal.empty()) refusal = examination.hazards.refusal;
    rules.keep_local_order |= examination.hazards.reads_local_rank;
  }
  if (trial_) runs_ = {candidates()[trial_->candidate].traffic_from(runs_.front())};
  const Options options =
      trial_ ? candidates()[trial_->candidate].options_from(options_) : options_;
  PlacementFile placement = refusal.empty()
                                ? replan(cached_, runs_, std::move(layout), rules, options, workers)
                                : PlacementFile{std::move(layout), {}, 0, refusal, {}};
  if (placement.reason == unlike_ranks_reason) {
    placement.difference = difference();
    placement.reason += ": " + describe_difference(examinations);
  } else if (first_unlike_ > 0 && !placement.new_rank.empty()) {
    placement.reason =
        "only ranks that were started alike trade places, and " + describe_difference(examinations);
  }
  try {
    if (trial_) {
      folder_->keep_placement(trial_->key_for(key_), placement, JobFolder::Shelf::trial);
    } else if (folder_) {
      folder_->keep_placement(key_, placement);
    }
  } catch (const Error&) {
    // The placement is as good without a cache, and the end of the run tells of the folder.
  }
  const auto objection = trial_ ? std::nullopt : objection_to(placement, runs_, options_);
  return decide_on(std::move(placement), objection);
}

WorldDecision Placer::refuse(std::string reason) const {
  WorldDecision decision{folder_,
                         std::nullopt,
                         std::move(reason),
                         folder_ ? folder_->damage() : "",
                         {},
                         trial_ ? trial_->text() : "",
                         key_};
  for (const Fingerprint& rank : ranks_)
    decision.launch_nodes.push_back(static_cast<int>(rank.first_rank_on_node));
  return decision;
}

WorldDecision Placer::decide_on(PlacementFile placement,
                                const std::optional<std::string>& objection) const {
  WorldDecision decision = refuse(objection.value_or(placement.reason));
  decision.is_tuned = placement.is_tuned && has_same_traffic(placement, runs_.front());
  // Where MPI reports no shared memory, only the layout knows the nodes.
  for (size_t rank = 0; rank < ranks_.size(); ++rank)
    decision.launch_nodes[rank] = placement.layout.bindings[rank].location.node;
  if (!objection && !placement.new_rank.empty()) decision.placement = std::move(placement);
  return decision;
}

}  // namespace toporank
