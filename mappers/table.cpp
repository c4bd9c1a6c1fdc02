#include "mappers/table.hpp"

#include <array>

#include "mappers/exhaustive.hpp"
#include "mappers/multisection.hpp"
#include "mappers/tiling.hpp"

namespace toporank {
namespace {

struct Mapper {
  /// Given the option `mapper`.
  bool (*applies)(MapperName chosen, const Problem& problem);
  Proposal (*propose)(const Objective& objective, Workers& workers);
};

constexpr std::array mappers{
    Mapper{[](MapperName chosen, const Problem& problem) {
             return chosen == MapperName::exhaustive ||
                    (chosen == MapperName::automatic &&
                     problem.launch.size() <= exhaustive_rank_limit);
           },
           propose_exhaustively},
    Mapper{[](MapperName chosen, const Problem& problem) {
             return (chosen == MapperName::automatic || chosen == MapperName::grid) &&
                    !problem.keep_nodes && problem.machine.is_even();
           },
           propose_tilings},
    Mapper{[](MapperName, const Problem&) { return true; }, propose_multisection},
};

}  // namespace

std::vector<Proposal> propose(const Objective& objective, Workers& workers) {
  std::vector<Proposal> proposals;
  for (const Mapper& mapper : mappers) {
    if (!mapper.applies(objective.options().mapper, objective.problem())) continue;
    proposals.push_back(mapper.propose(objective, workers));
    if (proposals.back().finish >= Proposal::Finish::compact) break;
  }
  return proposals;
}

}  // namespace toporank
