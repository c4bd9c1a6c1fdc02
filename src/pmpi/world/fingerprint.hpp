#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pmpi/world/start_conditions.hpp"

namespace toporank {

/// Digests of how a rank was started. Only ranks with the same may trade places.
struct Start {
  std::uint64_t command = 0;
  std::uint64_t directory = 0;
  std::uint64_t streams = 0;
  std::uint64_t environment = 0;
  std::uint64_t host_environment = 0;
  int cpu_count = 0;
  int application = 0;  ///< MPI_APPNUM.

  // NOLINTNEXTLINE(modernize-use-nullptr): the zero that it sees is the compiler's own.
  auto operator<=>(const Start&) const = default;
};

/// Why a job cannot be placed, whatever its traffic.
enum class Obstacle : std::int64_t { none, no_proc, early_session, only_sessions };

/// What each rank tells the root in MPI_Init. It is enough to find a cached placement, and needs
/// no hwloc.
struct Fingerprint {
  Start start;
  std::uint64_t code = 0;
  std::int64_t first_rank_on_node = 0;
  std::uint64_t place = 0;  ///< Its node's first rank, its CPUs, its hardware and its switches.
  std::int64_t named_gpus = -1;  ///< As gpus_named_in_environment().
  Obstacle obstacle = Obstacle::none;
  std::int64_t has_read_local_rank = 0;
  std::array<char, 32> read_rank_from{};  ///< The variable, if it has done so before MPI_Init.
  std::array<char, 64> host{};            ///< The start of its name, which hints at its switch.
};

/// The variables that may tell ranks apart: those that some rank has not from its host.
std::vector<Variable> telling_variables(const StartConditions& start,
                                        const NameFilter& not_from_hosts);

Start start_of(const StartConditions& start, std::span<const Variable> telling,
               std::span<const Variable> of_host);

/// `switches` is the option. With it, the names of the hosts matter.
std::uint64_t place_digest(int first_rank_on_node, int ranks_on_node, const std::string& switches);

/// Changes if difference_between() would name something else, and never is zero.
std::uint64_t digest_of_difference(const Start& a, const Start& b);

/// For people: in what two ranks were started differently, such as "their directory".
std::string difference_between(const Start& a, std::span<const Variable> a_variables,
                               const Start& b, std::span<const Variable> b_variables);

}  // namespace toporank
