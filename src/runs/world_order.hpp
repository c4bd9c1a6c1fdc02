#pragma once

#include <string>
#include <vector>

#include "model/binding.hpp"
#include "model/options.hpp"
#include "model/traffic.hpp"
#include "search/task.hpp"

namespace toporank {

/// Which processes may trade their ranks. Rank 0 never does.
struct TradingRules {
  std::vector<int> classes;       ///< By launch rank. Only those of one class may trade.
  bool keep_local_order = false;  ///< The k-th process on a node gets its k-th lowest rank.
  std::string basis{};            ///< Words to begin the reason with, if it lies in the traffic.
};

/// An order of MPI_COMM_WORLD.
struct WorldOrder {
  std::vector<int> new_rank;  ///< By launch rank; empty if no rank moves.
  double gain = 0;            ///< The share of the objective that it saves.
  std::string reason;         ///< Why no rank moves.
};

inline constexpr const char* unlike_ranks_reason =
    "a better order would swap ranks that were not started alike";

/// The best order that the rules allow. `layout` is by launch rank.
WorldOrder plan_world(const Traffic& traffic, const RankLayout& layout, const TradingRules& rules,
                      const Options& options, Workers& workers);

/// An order that the rules allow, and that takes many ranks to other nodes than launch order and
/// the order before the `nth` give them.
WorldOrder scrambled_world(const RankLayout& layout, const TradingRules& rules, std::uint64_t seed,
                           int nth);

/// The node of each rank in the given order, from that of each launch rank.
std::vector<int> nodes_after(std::span<const int> new_rank, std::span<const int> launch_nodes);

int moved_by(std::span<const int> new_rank);

/// The share of the time or cost of `traffic` that an order saves over launch order; negative for a
/// loss.
double gain_of(const std::vector<int>& new_rank, const Traffic& traffic, const RankLayout& layout,
               const Options& options);

/// Each process's place among the ranks of its node, once they are in the given order.
std::vector<int> local_ranks(const std::vector<int>& new_rank, const RankLayout& layout);

}  // namespace toporank
