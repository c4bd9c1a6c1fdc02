#include "runtime/agreement.hpp"

#include <unistd.h>

#include "model/error.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "runtime/announce.hpp"

namespace toporank {
namespace {

std::map<std::string, std::string> keys_and_values(MPI_Info info) {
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

constexpr size_t max_claims = 8;

Ballot ballot_of(const Agreement& agreement) {
  Ballot ballot{};
  std::uint64_t digest = 0;
  if (agreement.claims.size() > max_claims) fail(Fault::internal, "there are too many claims");
  for (size_t i = 0; i < agreement.claims.size(); ++i) {
    const std::optional<std::uint64_t> value = agreement.claims[i].value;
    if (value && *value > 1) digest = mix(digest, *value);
    if (value && *value <= 1) ballot[1 - *value] |= 1U << i;
  }
  for (const OptionSpec& spec : option_table())
    digest = mix(digest, spec.fingerprint(agreement.options));
  return {ballot[0] | digest << max_claims, ballot[1] | ~digest << max_claims};
}

bool is_unanimous(const Agreement& agreement) {
  std::uint64_t differences = agreement.ballot[0] & agreement.ballot[1];
  for (size_t i = 0; i < std::min(agreement.claims.size(), max_claims); ++i) {
    if (agreement.claims[i].difference == Claim::Difference::allowed)
      differences &= ~(std::uint64_t{1} << i);
  }
  return differences == 0;
}

/// Collective. Settles `work`, and compares the claims and the options singly.
std::vector<std::string> subjects_that_differ(const Channel& channel, LocalWork& work,
                                              const Agreement& agreement) {
  // The maxima of a value and of its complement give its range in one reduction.
  std::array<std::int64_t, Channel::max_maxima> extremes{};
  extremes.fill(INT64_MIN);
  const auto enter = [&](size_t i, std::uint64_t value) {
    extremes.at(2 * i) = static_cast<std::int64_t>(mix(value) >> 2);
    extremes.at(2 * i + 1) = ~extremes[2 * i];
  };
  const auto differs = [&](size_t i) {
    return extremes[2 * i] != INT64_MIN && extremes[2 * i] != ~extremes[2 * i + 1];
  };
  const std::vector<Claim>& claims = agreement.claims;
  work.run(Phase::agree, [&] {
    size_t next = 0;
    for (const Claim& claim : claims) {
      if (claim.value && claim.difference != Claim::Difference::allowed) enter(next, *claim.value);
      ++next;
    }
    for (const OptionSpec& spec : option_table())
      enter(next++, spec.fingerprint(agreement.options));
  });
  channel.settle(work, extremes);

  std::vector<std::string> subjects;
  size_t next = 0;
  for (const Claim& claim : claims) {
    if (!differs(next++)) continue;
    if (claim.difference == Claim::Difference::failure)
      throw MpiFailure(MPI_ERR_ARG, fmt::format("the ranks disagree on {}", claim.subject));
    subjects.emplace_back(claim.subject);
  }
  for (const OptionSpec& spec : option_table()) {
    if (differs(next++)) subjects.push_back("the option " + spec.name);
  }
  return subjects;
}

}  // namespace

bool Agreement::any_says(std::string_view subject, bool value) const {
  for (size_t i = 0; i < claims.size(); ++i) {
    if (claims[i].subject == subject) return (ballot[value ? 0 : 1] >> i & 1) != 0;
  }
  return false;
}

Agreement read_options(MPI_Info info, bool declared) {
  Agreement agreement;
  const auto entries = keys_and_values(info);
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
                const std::function<std::vector<Claim>(const Options&)>& examine,
                const std::function<void(Ballot&)>& merge) {
  Agreement agreement;
  Ballot& ballot = agreement.ballot;
  LocalWork work;
  work.run(Phase::agree, [&] {
    agreement = read_options(info, declared);
    agreement.claims = examine(agreement.options);
    agreement.claims.push_back({"declared", agreement.declared, Claim::Difference::allowed});
    ballot = ballot_of(agreement);
  });
  if (work.has_failed()) ballot.fill(UINT64_MAX);
  if (merge) {
    merge(ballot);
  } else {
    // Some programs call a constructor thousands of times, and pay for this step in each.
    check(PMPI_Allreduce(MPI_IN_PLACE, ballot.data(), std::tuple_size_v<Ballot>, MPI_UINT64_T,
                         MPI_BOR, channel.comm()));
  }
  if (!is_unanimous(agreement)) {
    const std::vector<std::string> subjects = subjects_that_differ(channel, work, agreement);
    if (!subjects.empty())
      agreement.disagreement = "the ranks disagree on " + join(subjects, " and ");
  }
  agreement.declared = !agreement.any_says("declared", false);
  if (channel.is_root() && !agreement.warning.empty())
    announce_problem(agreement.options, "", agreement.warning);
  return agreement;
}

}  // namespace toporank
