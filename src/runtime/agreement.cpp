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

std::int64_t encoded(std::uint64_t value) { return static_cast<std::int64_t>(mix(value) >> 2); }

/// A rank that has failed cannot tell how many claims there are, so all send as many as any call
/// has.
constexpr size_t max_claims = 7;
constexpr const char* all_options = "the options";

/// Collective. The options travel as one digest, and are compared singly only if that differs.
std::vector<std::string> options_that_differ(const Channel& channel, const Options& options) {
  std::array<std::int64_t, Channel::max_maxima> extremes{};
  const std::vector<OptionSpec>& table = option_table();
  for (size_t i = 0; i < table.size(); ++i) {
    extremes.at(2 * i) = encoded(table[i].fingerprint(options));
    extremes.at(2 * i + 1) = ~extremes[2 * i];
  }
  channel.reduce(extremes, MPI_MAX);
  std::vector<std::string> subjects;
  for (size_t i = 0; i < table.size(); ++i) {
    if (extremes[2 * i] != ~extremes[2 * i + 1]) subjects.push_back("the option " + table[i].name);
  }
  return subjects;
}

}  // namespace

bool Agreement::any_says(std::string_view subject, bool value) const {
  for (size_t i = 0; i < claims.size(); ++i) {
    if (claims[i].subject == subject)
      return extremes[2 * i] == encoded(value) || ~extremes[2 * i + 1] == encoded(value);
  }
  return false;
}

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
  const std::vector<Claim>& claims = agreement.claims;
  auto& extremes = agreement.extremes;
  LocalWork work;
  work.run(Phase::agree, [&] {
    agreement = read_options(info, declared);
    agreement.claims = examine(agreement.options);
    agreement.claims.push_back({"declared", agreement.declared, Claim::Difference::allowed});
    std::uint64_t digest = 0;
    for (const OptionSpec& spec : option_table())
      digest = mix(digest, spec.fingerprint(agreement.options));
    agreement.claims.push_back({all_options, digest});
    if (claims.size() > max_claims) fail(Fault::internal, "there are too many claims");
    // The maxima of a value and of its complement give its range in one reduction.
    for (size_t i = 0; i < claims.size(); ++i) {
      extremes.at(2 * i) = claims[i].value ? encoded(*claims[i].value) : INT64_MIN;
      extremes.at(2 * i + 1) = claims[i].value ? ~encoded(*claims[i].value) : INT64_MIN;
    }
  });
  // Some programs call a constructor thousands of times, and pay for this step in each.
  channel.settle(work, std::span(extremes).first(2 * max_claims), Wait::in_mpi);
  agreement.declared = !agreement.any_says("declared", false);
  if (channel.is_root() && !agreement.warning.empty())
    announce_problem(agreement.options, "", agreement.warning);

  std::vector<std::string> subjects;
  for (size_t i = 0; i < claims.size(); ++i) {
    if (extremes[2 * i] == INT64_MIN || extremes[2 * i] == ~extremes[2 * i + 1]) continue;
    if (claims[i].difference == Claim::Difference::allowed) continue;
    if (claims[i].difference == Claim::Difference::failure)
      throw MpiFailure(MPI_ERR_ARG, fmt::format("the ranks disagree on {}", claims[i].subject));
    if (i + 1 < claims.size()) {
      subjects.emplace_back(claims[i].subject);
    } else {
      for (std::string& option : options_that_differ(channel, agreement.options))
        subjects.push_back(std::move(option));
    }
  }
  if (!subjects.empty())
    agreement.disagreement = "the ranks disagree on " + join(subjects, " and ");
  return agreement;
}

}  // namespace toporank
