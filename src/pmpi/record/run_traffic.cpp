#include "pmpi/record/run_traffic.hpp"

#include <algorithm>
#include <array>

#include "pmpi/record/traffic_counter.hpp"
#include "profile/choice.hpp"

namespace toporank {
namespace {

/// An all-to-all would otherwise make the profile P x P.
constexpr std::int64_t max_edges_per_rank = 512;

void append_between_ranks(std::vector<Edge>& edges, const std::vector<Edge>& more) {
  std::copy_if(more.begin(), more.end(), std::back_inserter(edges),
               [](const Edge& edge) { return edge.from != edge.to; });
}

}  // namespace

RunTraffic gather_run_traffic(const Channel& world, std::int64_t max_edges) {
  traffic_counter::Counts counts;
  std::vector<Edge> own;
  world.together(Phase::gather, [&] {
    counts = traffic_counter::stop();
    append_between_ranks(own, counts.sent);
    append_between_ranks(own, counts.fetched);
  });
  std::array<std::int64_t, 2> totals{std::ssize(own), std::ssize(counts.declared)};
  world.reduce(totals, MPI_SUM);
  const bool is_declared = totals[0] == 0 && totals[1] > 0;
  world.together(Phase::gather, [&] {
    append_between_ranks(own, counts.estimated);
    if (is_declared) append_between_ranks(own, counts.declared);
    const auto share = std::clamp<std::int64_t>(max_edges / world.size(), 1, max_edges_per_rank);
    own = thinned(std::move(own), share, world.size());
  });
  return {world.gather<Edge>(Phase::gather, own), is_declared};
}

}  // namespace toporank
