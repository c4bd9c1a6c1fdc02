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

/// A rank's claims in brief, which are merged by a bitwise or. The first word has a bit for each
/// yes and a digest of all else, and the second a bit for each no and the digest's complement. So
/// ranks differ where a bit is set in both.
using Ballot = std::array<std::uint64_t, 2>;

struct Agreement {
  Options options = default_options();
  bool declared = false;  ///< The program follows its new rank; after agree(), on all ranks.
  std::string warning;
  std::string disagreement;  ///< Empty if there is none; the same on all ranks.
  std::vector<Claim> claims;
  Ballot ballot{};

  /// For a subject whose values are yes and no: whether any rank has given this one.
  bool any_says(std::string_view subject, bool value) const;
};

/// This rank's own view, from the environment and `info`. `declared` says whether the door alone
/// declares that the program follows its new rank.
Agreement read_options(MPI_Info info, bool declared = false);

/// For telling of a failure, which may lie in the options themselves.
Options options_or_defaults(MPI_Info info);

/// One collective if the ranks agree, which `merge` may make in a way of its own. Reads the
/// options, runs `examine` to check this rank's arguments, and compares the options and the claims
/// that it returns, which must be as many on every rank.
Agreement agree(const Channel& channel, MPI_Info info, bool declared,
                const std::function<std::vector<Claim>(const Options&)>& examine,
                const std::function<void(Ballot&)>& merge = {});

}  // namespace toporank
