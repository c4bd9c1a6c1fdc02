#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

/// A wrapper script can hand a process its rank, or something that only that rank gets. So a rank
/// trades places only with one that was started alike.
namespace toporank {

/// One thing about how a process was started, such as its directory or a variable.
struct Condition {
  enum class Kind : char { setting, waiting_input, variable };
  Kind kind;
  std::string name;  ///< For people: "their directory", or the variable's.

  // NOLINTNEXTLINE(modernize-use-nullptr): the zero that it sees is the compiler's own.
  auto operator<=>(const Condition&) const = default;
  void serialize(auto& archive) { archive(kind, name); }
};

struct ConditionValue {
  std::uint64_t digest = 0;  ///< Zero if the process lacks it.
  /// It may be the host's or its daemon's, and then says nothing of a rank.
  bool may_be_the_hosts = true;

  void serialize(auto& archive) { archive(digest, may_be_the_hosts); }
};

using StartConditions = std::map<Condition, ConditionValue>;

/// What `own` has other than `reference`, which for most ranks is next to nothing.
StartConditions differences(const StartConditions& own, const StartConditions& reference);

struct Likeness {
  std::vector<int> classes;  ///< By rank. Rank 0, which stays, has one of its own.
  std::string difference;    ///< For people: how two ranks differ. Empty if all are alike.
};

/// From each rank's differences() from rank 0, and its node.
Likeness likeness_of(std::span<const StartConditions> ranks, std::span<const int> nodes);

}  // namespace toporank
