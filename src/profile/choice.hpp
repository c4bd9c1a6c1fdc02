#pragma once

#include <optional>
#include <span>

#include "formats/layout_file.hpp"
#include "profile/world_order.hpp"

/// Whether to place a job, given the traffic of its last runs, newest first.
namespace toporank {

/// Why the placement must not be used, or nothing if it may be. It is planned on one run, and must
/// prove itself on all: one that was fitted to the sum of random runs would gain on each.
std::optional<std::string> objection_to(const PlacementFile& placement,
                                        std::span<const Traffic> runs, const Options& options);

/// Whether planning again could give a better answer than the cached one.
bool is_outdated(const PlacementFile& cached, std::span<const Traffic> runs,
                 const Options& options);

/// Plans for the newest run, but keeps the cached order as long as that does well enough.
PlacementFile replan(const std::optional<PlacementFile>& cached, std::span<const Traffic> runs,
                     RankLayout layout, const TradingRules& rules, const Options& options,
                     Workers& workers);

/// A few numbers that are close for two traffics only if those are nearly in proportion.
std::vector<double> sketch_of(const Traffic& traffic);

/// At most about `max_edges` of the edges, in which every cut is expected to weigh the same. Heavy
/// edges are kept as they are, and light ones are sampled.
std::vector<Edge> thinned(std::vector<Edge> edges, size_t max_edges, std::uint64_t seed);

}  // namespace toporank
