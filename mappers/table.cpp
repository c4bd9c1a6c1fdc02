#include "mappers/table.hpp"

#include <array>

#include "mappers/exhaustive.hpp"
#include "mappers/multisection.hpp"
#include "mappers/tiling.hpp"

namespace toporank {
namespace {

struct Mapper {
  /// Given the option `mapper`.
  bool (*applies)(MapperName chosen, const Search& search);
  Proposal (*propose)(const Search& search);
};

constexpr std::array mappers{
    Mapper{[](MapperName chosen, const Search& search) {
             return chosen == MapperName::exhaustive ||
                    (chosen == MapperName::automatic && search.presets.enumerates &&
                     search.problem().launch.size() <= presets::most_ranks_to_enumerate);
           },
           propose_exhaustively},
    Mapper{[](MapperName chosen, const Search& search) {
             return (chosen == MapperName::automatic || chosen == MapperName::grid) &&
                    search.presets.tiles && !search.problem().constraints.keeps_nodes &&
                    search.problem().machine.is_even();
           },
           propose_tilings},
    Mapper{[](MapperName, const Search&) { return true; }, propose_multisection},
};

}  // namespace

std::vector<Proposal> propose(const Search& search) {
  std::vector<Proposal> proposals;
  for (const Mapper& mapper : mappers) {
    if (!mapper.applies(search.options().mapper, search)) continue;
    proposals.push_back(mapper.propose(search));
    if (proposals.back().finish >= Proposal::Finish::compact) break;
  }
  return proposals;
}

}  // namespace toporank
