#include "plan/pipeline.hpp"

#include <algorithm>

#include "mappers/multisection.hpp"
#include "model/random.hpp"
#include "plan/contest.hpp"
#include "search/refiners.hpp"

namespace toporank {
namespace {

using Finish = Proposal::Finish;

/// A placement whose order inside the nodes is not yet judged.
struct Start {
  Placement placement;
  Score bound;
};

class Pipeline {
 public:
  explicit Pipeline(const Search& search)
      : search_(search),
        objective_(search.objective),
        knows_switches_(search.problem().machine.knows_switches()),
        contest_(search.objective) {}

  Plan run() && {
    const std::vector<Proposal> proposals = propose(search_);
    for (const Proposal& proposal : proposals) {
      if (proposal.finish == Finish::optimal || !objective_.is_time()) {
        offer_as_it_is(proposal);
      } else if (proposal.finish == Finish::nodes_only) {
        offer_balanced_tries(proposal);
      } else {
        offer_tiles(proposal);
      }
    }
    if (objective_.is_time() && proposals.back().finish != Finish::optimal)
      offer_from_launch_order(proposals.back());
    return std::move(contest_).result();
  }

 private:
  void offer(Placement placement, std::string_view mapper) {
    Score score = objective_.quick_score(placement);
    contest_.offer(std::move(placement), std::move(score), mapper);
  }

  /// The exhaustive search has counted moves exactly, which aligning only estimates.
  void offer_as_it_is(const Proposal& proposal) {
    for (const Placement& placement : proposal.placements) {
      offer(proposal.finish == Finish::optimal ? placement : align(search_, placement),
            name_of(proposal.mapper));
    }
  }

  /// Tilings of one cost differ in how well their nodes line up under switches.
  void offer_tiles(const Proposal& proposal) {
    int tries = 0;
    for (const Start& start : most_promising_first(proposal)) {
      finish(order_nodes(search_, start.placement), Finish::searched, name_of(proposal.mapper));
      const bool has_cause = knows_switches_ || is_refused_as_slower();
      if (!has_cause || ++tries == presets::tiling::max_tries_for_time) break;
    }
  }

  void offer_balanced_tries(const Proposal& first) {
    const int nodes = search_.problem().machine.nodes().group_count();
    const int tries =
        std::min(search_.presets.nodes_in_all_tries / nodes, presets::balancing::max_tries);
    Search search = search_;
    bool has_room = offer_balanced(search, first);
    for (int tried = 1; tried < tries && has_room; ++tried) {
      search.seed = mix(search.seed);
      has_room = offer_balanced(search, propose_multisection(search));
    }
  }

  /// Returns whether any placement was worth balancing.
  bool offer_balanced(const Search& search, const Proposal& proposal) {
    bool has_room = false;
    for (const auto& [placement, bound] : most_promising_first(proposal)) {
      const double within_reach = search.presets.balance_reach * bound.times.mean_node;
      const Times& leading = contest_.leading_score().times;
      if (!knows_switches_ && std::min(within_reach, bound.times.nodes) >= leading.nodes) continue;
      Placement ordered = order_nodes(search, placement);
      if (knows_switches_ || within_reach < bound.times.nodes) {
        ordered = balance_nodes(search, ordered);
        has_room = true;
      }
      finish(std::move(ordered), Finish::nodes_only, name_of(proposal.mapper));
    }
    return has_room;
  }

  void offer_from_launch_order(const Proposal& last) {
    const Placement& launch = search_.problem().launch;
    const bool is_small_enough =
        last.finish == Finish::nodes_only ||
        objective_.traffic().edge_count() <=
            std::min(search_.options().max_edges, presets::tiling::large_grid_edges);
    // A start of its own may be slower on some network, where steps from launch order are not.
    if (search_.presets.retries_from_launch && is_refused_as_slower() && is_small_enough)
      finish(balance_nodes(search_, launch), Finish::nodes_only, "swaps");
    if (is_limited_inside(objective_.launch().times) && last.finish == Finish::nodes_only)
      finish(launch, Finish::nodes_only, name_of(last.mapper));
  }

  /// Finds the order inside the nodes and offers the result, unless the network rules it out.
  void finish(Placement placement, Finish finish, std::string_view mapper) {
    if (!contest_.admits(objective_.score_between_nodes(placement), mapper)) return;
    placement = safe_on_all_leaves(std::move(placement), finish);
    if (finish == Finish::nodes_only) placement = map_inside_nodes(search_, placement);
    placement = align_inside_nodes(search_, placement);
    Score score = objective_.score(placement);
    if (is_limited_inside(score.times)) offer(relieve_links(search_, placement), mapper);
    contest_.offer(std::move(placement), std::move(score), mapper);
  }

  /// An order that is fitted to the likely layouts may be slower on another. The search then
  /// watches that one too, and mends it.
  Placement safe_on_all_leaves(Placement placement, Finish finish) const {
    std::optional<Objective> watchful;
    for (int round = 0; round < search_.presets.mending_rounds; ++round) {
      auto slower = objective_.speedups_by_leaves(placement, 0);
      std::erase_if(slower, [](const auto& entry) { return share_saved(entry.first) >= 0; });
      if (slower.empty()) break;
      slower.resize(std::min(slower.size(), presets::ordering::leaves_to_watch), slower.front());
      if (!watchful) watchful.emplace(objective_);
      for (const auto& [speedup, leaves] : slower) watchful->watch(leaves);
      const Search search{*watchful, search_.presets, search_.workers, mix(search_.seed, round)};
      placement = order_nodes(search, placement);
      if (finish == Finish::nodes_only &&
          watchful->gain(watchful->score_between_nodes(placement)) < 0)
        placement = balance_nodes(search, placement);
    }
    return placement;
  }

  /// Unknown uplinks say nothing until the nodes have been ordered.
  std::vector<Start> most_promising_first(const Proposal& proposal) const {
    std::vector<Start> starts;
    for (const Placement& placement : proposal.placements) {
      Placement aligned = align(search_, placement);
      Score bound = objective_.score_between_nodes(aligned);
      starts.push_back({std::move(aligned), std::move(bound)});
    }
    std::stable_sort(starts.begin(), starts.end(), [&](const Start& a, const Start& b) {
      return knows_switches_ ? a.bound.speedup > b.bound.speedup
                             : a.bound.times.nodes < b.bound.times.nodes;
    });
    return starts;
  }

  bool is_refused_as_slower() const {
    return !contest_.has_winner() && contest_.refusal() == Reason::may_be_slower;
  }

  static bool is_limited_inside(const Times& times) {
    return times.flat() > 0 && share_saved(times.flat() / std::max(times.nodes, 1e-9)) > 0;
  }

  const Search& search_;
  const Objective& objective_;
  bool knows_switches_;
  Contest contest_;
};

}  // namespace

Plan run_pipeline(const Search& search) { return Pipeline(search).run(); }

}  // namespace toporank
