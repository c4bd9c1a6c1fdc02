#include "model/collective_algorithms.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "model/collective_rules.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

using namespace collective_rules;

/// The record has only bytes, and most reductions are of doubles.
constexpr double bytes_per_element = 8;

/// A call that the program makes, or that MPI makes as a part of it.
struct Call {
  Collective kind;
  unsigned traits;
  double bytes;  ///< Of the program's buffer or block.
  GroupShape shape;
  int root = 0;
  double scale = 1;
  bool by_node = false;

  Call as(Collective other, double factor = 1) const {
    return {other, traits, bytes, shape, 0, scale * factor, by_node};
  }

  /// A node's leader sends the blocks of all its ranks.
  Call among_leaders(int their_root) const {
    const double per_node = static_cast<double>(shape.ranks) / shape.nodes;
    const bool has_blocks = kind >= Collective::allgather;
    const double blocks = kind == Collective::alltoall ? per_node * per_node
                          : has_blocks                 ? per_node
                                                       : 1;
    return {kind,       traits,         bytes, GroupShape::one_a_node(shape.nodes),
            their_root, scale * blocks, true};
  }
};

unsigned conditions_of(const Call& call) {
  const GroupShape& shape = call.shape;
  const unsigned power = std::bit_floor(static_cast<unsigned>(shape.ranks));
  const auto when = [](bool holds, Condition condition) { return holds ? condition : always; };
  return ((call.traits & nonblocking) != 0 ? is_nonblocking : is_blocking) |
         ((call.traits & noncommutative) != 0 ? keeps_order : commutes) |
         when((call.traits & in_place) != 0, is_in_place) |
         when(static_cast<int>(power) == shape.ranks, power_of_two) |
         when(call.bytes * call.scale < bytes_per_element * power, few_elements) |
         when(shape.nodes < shape.ranks, shares_nodes) | when(shape.is_consecutive, consecutive) |
         when(shape.is_even, even) | when(shape.was_consecutive, was_consecutive);
}

std::optional<Method> method_in(Table table, const Call& call) {
  const unsigned conditions = conditions_of(call);
  for (const Rule& rule : table) {
    if (rule.kind != call.kind || call.shape.ranks >= rule.ranks_below ||
        (rule.conditions & ~conditions) != 0)
      continue;
    const double bytes =
        call.bytes * call.scale * (rule.size == Size::of_all_blocks ? call.shape.ranks : 1);
    for (const SizeRange& range : rule.by_size) {
      if (bytes < range.below || range.below == any) return range.method;
    }
  }
  return std::nullopt;
}

void add_stages(CollectiveStyle style, const Call& call, std::vector<Stage>& stages) {
  const auto [fast_paths, rest] = tables_of(style);
  std::optional<Method> method = method_in(fast_paths, call);
  if (!method) method = method_in(rest, call);
  if (!method) return;
  if (const auto* algorithm = std::get_if<Algorithm>(&*method))
    return stages.push_back({*algorithm, call.root, call.scale, call.by_node});

  const auto add = [&](const Call& part) { add_stages(style, part, stages); };
  const int ranks = call.shape.ranks;
  switch (std::get<Composition>(*method)) {
    using enum Collective;
    case Composition::by_node: add(call.among_leaders(call.root)); break;
    case Composition::by_node_via_first:
      add(call.among_leaders(0));
      stages.push_back({Algorithm::first_to_root, call.root, call.scale});
      break;
    case Composition::by_node_and_shift:
      add(call.among_leaders(0));
      stages.push_back({Algorithm::chain_down, 0, call.scale, true});
      break;
    case Composition::reduce_then_bcast:
      add(call.as(reduce));
      add(call.as(bcast));
      break;
    case Composition::reduce_then_scatter:
      add(call.as(reduce, ranks));
      add(call.as(scatter));
      break;
    case Composition::reduce_then_scatterv:
      add(call.as(reduce, ranks));
      add(call.as(scatterv));
      break;
    case Composition::gatherv_then_bcast:
      add(call.as(gatherv));
      add(call.as(bcast, ranks));
      break;
  }
}

}  // namespace

CollectiveStyle style_of_library(std::string_view version) {
  const auto is_release = [&](std::string_view name, std::initializer_list<const char*> releases) {
    return version.starts_with(name) && std::ranges::any_of(releases, [&](const char* release) {
             return trim(version.substr(name.size())).starts_with(release);
           });
  };
  if (is_release("Open MPI v", {"3.", "4."})) return CollectiveStyle::by_rank;
  if (version.starts_with("Open MPI")) return CollectiveStyle::by_even_nodes;
  if (is_release("MPICH Version:", {"4.0", "4.1", "4.2"})) return CollectiveStyle::by_node;
  return CollectiveStyle::by_block;
}

bool runs_on_real_world(CollectiveStyle style, const Calls& calls) {
  return keeps_collectives_on_real_world(style) && calls.has(on_world) &&
         calls.kind <= Collective::allreduce && !calls.has(noncommutative);
}

bool relays_alltoall(CollectiveStyle style, unsigned traits, int ranks, double block_bytes) {
  const Call call{Collective::alltoall, traits, block_bytes, GroupShape::one_a_node(ranks)};
  return method_in(tables_of(style).back(), call) == Method(Algorithm::bruck_alltoall);
}

std::vector<Stage> stages_of(CollectiveStyle style, const Calls& calls, const GroupShape& shape) {
  std::vector<Stage> stages;
  add_stages(style, {calls.kind, calls.traits, mean_bytes(calls), shape, calls.root}, stages);
  return stages;
}

}  // namespace toporank
