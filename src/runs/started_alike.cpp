#include "runs/started_alike.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace toporank {
namespace {

using Kind = Condition::Kind;
using Digests = std::map<Condition, std::uint64_t>;

/// Those that come from the hosts are the same for all ranks of a node. The others tell ranks
/// apart.
std::set<Condition> conditions_of_ranks(std::span<const StartConditions> ranks,
                                        std::span<const int> nodes) {
  std::set<Condition> found;
  const auto add_unshared = [&](const StartConditions& of, const StartConditions& neighbour) {
    for (const auto& [condition, value] : of) {
      const auto same = neighbour.find(condition);
      if (!value.may_be_the_hosts || same == neighbour.end() || same->second.digest != value.digest)
        found.insert(condition);
    }
  };
  std::map<int, size_t> first_on_node;
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    const StartConditions& first =
        ranks[first_on_node.try_emplace(nodes[rank], rank).first->second];
    add_unshared(ranks[rank], first);
    add_unshared(first, ranks[rank]);
  }
  return found;
}

/// srun sends every rank the job's input, which reaches some sooner than others.
bool all_await_the_same_input(std::span<const StartConditions> ranks) {
  std::set<std::uint64_t> inputs;
  for (const StartConditions& rank : ranks.subspan(1)) {
    for (const auto& [condition, value] : rank) {
      if (condition.kind == Kind::waiting_input) inputs.insert(value.digest);
    }
  }
  return inputs.size() <= 1;
}

std::string first_difference(const Digests& a, const Digests& b) {
  std::vector<std::pair<Condition, std::uint64_t>> differing;
  std::ranges::set_symmetric_difference(a, b, std::back_inserter(differing));
  const Condition& condition = differing.front().first;
  if (condition.kind != Kind::variable) return condition.name;
  return fmt::format("the variable {}; if that does not matter, set TOPORANK_ALLOW=environment",
                     condition.name);
}

}  // namespace

StartConditions differences(const StartConditions& own, const StartConditions& reference) {
  StartConditions result;
  for (const auto& [condition, value] : reference) {
    if (condition.kind != Kind::waiting_input && !own.contains(condition))
      result[condition] = {0, value.may_be_the_hosts};
  }
  for (const auto& [condition, value] : own) {
    const auto found = reference.find(condition);
    const bool is_compared = found != reference.end() && condition.kind != Kind::waiting_input;
    const ConditionValue other = is_compared ? found->second : ConditionValue{};
    if (value.digest != other.digest)
      result[condition] = {value.digest, value.may_be_the_hosts && other.may_be_the_hosts};
  }
  return result;
}

Likeness likeness_of(std::span<const StartConditions> ranks, std::span<const int> nodes) {
  std::set<Condition> counted = conditions_of_ranks(ranks, nodes);
  if (all_await_the_same_input(ranks))
    std::erase_if(counted, [](const Condition& each) { return each.kind == Kind::waiting_input; });
  Likeness likeness{{-1}, ""};
  std::map<Digests, int> classes;
  for (size_t rank = 1; rank < ranks.size(); ++rank) {
    Digests digests;
    for (const auto& [condition, value] : ranks[rank]) {
      if (counted.contains(condition)) digests[condition] = value.digest;
    }
    if (classes.size() == 1 && !classes.contains(digests)) {
      likeness.difference = fmt::format("ranks 1 and {} differ in {}", rank,
                                        first_difference(classes.begin()->first, digests));
    }
    likeness.classes.push_back(classes.try_emplace(digests, classes.size()).first->second);
  }
  return likeness;
}

}  // namespace toporank
