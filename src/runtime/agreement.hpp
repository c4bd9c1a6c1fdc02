#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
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

/// Reads the options from the environment and `info`.
void read_options(MPI_Info info, Agreement& agreement);

/// Collective. Reads the options, runs `examine` to check this rank's arguments, and compares the
/// options and the claims that it returns, which must be as many on every rank.
void agree(const Channel& channel, MPI_Info info,
           const std::function<std::vector<Claim>()>& examine, Agreement& agreement);

}  // namespace toporank
