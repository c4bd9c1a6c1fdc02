#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/options.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// What a rank says of one subject. A rank that has no view of it gives no value.
struct Claim {
  /// What it means if ranks differ.
  enum class Difference {
    disagreement,
    failure,  ///< Nothing sensible can be made then.
    allowed,  ///< It is a yes or a no, and the ranks only want to know of each other's.
  };

  const char* subject;
  std::optional<std::uint64_t> value;
  Difference difference = Difference::disagreement;
};

struct Agreement {
  Options options = default_options();
  bool declared = false;  ///< The program follows its new rank; after agree(), on all ranks.
  std::string warning;
  std::string disagreement;  ///< Empty if there is none; the same on all ranks.
  std::vector<Claim> claims;
  std::array<std::int64_t, Channel::max_maxima> extremes{};

  /// For a subject whose values are yes and no: whether any rank has given this one.
  bool any_says(std::string_view subject, bool value) const;
};

/// This rank's own view, from the environment and `info`. `declared` says whether the door alone
/// declares that the program follows its new rank.
Agreement read_options(MPI_Info info, bool declared = false);

/// For telling of a failure, which may lie in the options themselves.
Options options_or_defaults(MPI_Info info);

/// One collective. Reads the options, runs `examine` to check this rank's arguments, and compares
/// the options and the claims that it returns, which must be as many on every rank.
Agreement agree(const Channel& channel, MPI_Info info, bool declared,
                const std::function<std::vector<Claim>(const Options&)>& examine);

}  // namespace toporank
