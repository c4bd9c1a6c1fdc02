#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/options.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// An argument that must be the same on all ranks that have a view of it.
struct Claim {
  const char* subject;
  std::optional<std::uint64_t> value;
  bool vital = false;  ///< Without it nothing sensible can be made, so a difference is a failure.
};

struct Agreement {
  Options options = default_options();
  bool declared = false;  ///< The program follows its new rank; after agree(), on all ranks.
  std::string warning;
  std::string disagreement;  ///< Empty if there is none; the same on all ranks.
};

/// This rank's own view, from the environment and `info`. `declared` says whether the door alone
/// declares that the program follows its new rank.
Agreement read_options(MPI_Info info, bool declared = false);

/// For telling of a failure, which may lie in the options themselves.
Options options_or_defaults(MPI_Info info);

/// Collective. Reads the options, runs `examine` to check this rank's arguments, and compares the
/// options and the claims that it returns, which must be as many on every rank.
Agreement agree(const Channel& channel, MPI_Info info, bool declared,
                const std::function<std::vector<Claim>(const Options&)>& examine);

}  // namespace toporank
