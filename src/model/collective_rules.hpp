#pragma once

#include <array>
#include <limits>
#include <span>
#include <variant>

#include "model/collective_messages.hpp"
#include "model/run_record.hpp"

/// The tables by which MPI libraries choose how to make a collective, unless they are tuned.
namespace toporank::collective_rules {

/// What a rule can ask of a call and of its group. These are bits.
enum Condition : unsigned {
  always = 0,
  is_blocking = 1,
  is_nonblocking = 2,
  commutes = 4,
  keeps_order = 8,  ///< A reduction that does not commute.
  is_in_place = 16,
  power_of_two = 32,  ///< Of ranks.
  few_elements = 64,  ///< Too few to give one to each of a power of two of ranks.
  shares_nodes = 128,
  consecutive = 256,  ///< The ranks of each node follow one another.
  even = 512,         ///< Each node has equally many.
  /// That they did follow one another in launch order. A fast path that is only assumed asks for
  /// this, so that an order can lose it, but is never credited with winning it.
  was_consecutive = 1024,
};

/// A collective that is made of others, for which the library chooses again.
enum class Composition {
  by_node,            ///< The same collective among one rank of each node.
  by_node_via_first,  ///< That with rank 0 as its root, which sends the result on.
  by_node_and_shift,  ///< That, and each node hands its result to the next.
  reduce_then_bcast,
  reduce_then_scatter,
  reduce_then_scatterv,
  gatherv_then_bcast,
};

using Method = std::variant<Algorithm, Composition>;

inline constexpr int any = std::numeric_limits<int>::max();

struct SizeRange {
  int below = 0;  ///< In bytes.
  Method method{};
};

enum class Size { of_one, of_all_blocks };

/// The first range that fits, of the first rule that has one, is taken.
struct Rule {
  Collective kind;
  unsigned conditions;
  int ranks_below;
  std::array<SizeRange, 8> by_size;
  Size size = Size::of_one;
};

using Table = std::span<const Rule>;

/// A library's fast paths, which take account of nodes, and then the rest of its rules.
std::array<Table, 2> tables_of(CollectiveStyle style);

}  // namespace toporank::collective_rules
