#include "runtime/agreement.hpp"

#include <unistd.h>

#include "model/error.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "runtime/announce.hpp"

namespace toporank {
namespace {

std::map<std::string, std::string> entries_of(MPI_Info info) {
  std::map<std::string, std::string> entries;
  int count = 0;
  if (info != MPI_INFO_NULL) check(PMPI_Info_get_nkeys(info, &count));
  for (int i = 0; i < count; ++i) {
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    std::array<char, MPI_MAX_INFO_VAL + 1> value{};
    int found = 0;
    check(PMPI_Info_get_nthkey(info, i, key.data()));
    check(PMPI_Info_get(info, key.data(), MPI_MAX_INFO_VAL, value.data(), &found));
    entries[key.data()] = value.data();
  }
  return entries;
}

}  // namespace

Agreement read_options(MPI_Info info, bool declared) {
  Agreement agreement;
  const auto entries = entries_of(info);
  agreement.declared = apply_info(agreement.options, entries) || declared;
  agreement.warning = apply_environment(agreement.options, environ, [&](const OptionSpec& spec) {
    return entries.contains(spec.info_key());
  });
  agreement.declared |= !agreement.options.guard || agreement.options.mode == Mode::scramble;
  return agreement;
}

Options options_or_defaults(MPI_Info info) try {
  return read_options(info).options;
} catch (const Error&) {
  return default_options();
}

Agreement agree(const Channel& channel, MPI_Info info, bool declared,
                const std::function<std::vector<Claim>(const Options&)>& examine) {
  Agreement agreement;
  std::vector<Claim> claims;
  std::vector<std::int64_t> extremes;
  channel.together(Phase::agree, [&] {
    agreement = read_options(info, declared);
    claims = examine(agreement.options);
    for (const OptionSpec& spec : option_table())
      claims.push_back({spec.name.c_str(), spec.fingerprint(agreement.options)});
    // The maxima of a value and of its complement give its range in one reduction.
    for (const Claim& claim : claims) {
      const auto value = static_cast<std::int64_t>(mix(claim.value.value_or(0)) >> 2);
      extremes.insert(extremes.end(),
                      {claim.value ? value : INT64_MIN, claim.value ? ~value : INT64_MIN});
    }
    extremes.push_back(!agreement.declared);
  });
  channel.reduce(extremes, MPI_MAX);
  agreement.declared = extremes.back() == 0;
  if (channel.is_root() && !agreement.warning.empty())
    announce_problem(agreement.options, "", agreement.warning);

  std::vector<std::string> subjects;
  for (size_t i = 0; i < claims.size(); ++i) {
    if (extremes[2 * i] == INT64_MIN || extremes[2 * i] == ~extremes[2 * i + 1]) continue;
    if (claims[i].vital)
      throw MpiFailure(MPI_ERR_ARG, fmt::format("the ranks disagree on {}", claims[i].subject));
    const bool is_option = i >= claims.size() - option_table().size();
    subjects.push_back(fmt::format("{}{}", is_option ? "the option " : "", claims[i].subject));
  }
  if (!subjects.empty())
    agreement.disagreement = "the ranks disagree on " + join(subjects, " and ");
  return agreement;
}

}  // namespace toporank
