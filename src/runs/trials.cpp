#include "runs/trials.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/error.hpp"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {

Options Candidate::options_from(Options options) const {
  options.objective = objective;
  options.seed += seed_offset;
  options.min_gain = 0;
  return options;
}

Traffic Candidate::traffic_from(const Traffic& traffic) const {
  return ignores_messages && !traffic.grid() ? Traffic(traffic.graph()) : traffic;
}

/// Placements that the model cannot tell apart can differ by a tenth in time, so seeds vary too.
std::span<const Candidate> candidates() {
  static constexpr std::array all{
      Candidate{"launch order", Goal::time},
      Candidate{"least time", Goal::time},
      Candidate{"least cost", Goal::cost},
      Candidate{"least time for bytes alone", Goal::time, 1, true},
      Candidate{"least time, another seed", Goal::time, 2},
      Candidate{"least cost, another seed", Goal::cost, 3},
  };
  return all;
}

double Timings::median() const {
  std::vector<double> sorted = seconds;
  std::sort(sorted.begin(), sorted.end());
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

/// The Mann-Whitney test, which one disturbed run does not upset.
bool Timings::beats(const Timings& other, double min_gain) const {
  constexpr double deviations = 2.1;
  double wins = 0;
  for (const double own : seconds) {
    for (const double theirs : other.seconds) wins += own < theirs * (1 - min_gain / 2) ? 1 : 0;
  }
  const auto pairs = static_cast<double>(seconds.size() * other.seconds.size());
  const double deviation =
      std::sqrt(pairs * static_cast<double>(seconds.size() + other.seconds.size() + 1) / 12);
  return wins >= std::min(pairs, pairs / 2 + deviations * deviation) &&
         median() < other.median() * (1 - min_gain);
}

std::string Trial::text() const { return fmt::format("{}.{}.{}", tuning, candidate, round); }

std::optional<Trial> Trial::parse(std::string_view text) {
  const auto fields = split(text, '.');
  if (fields.size() != 3) return std::nullopt;
  const Trial trial{parse_number<std::uint32_t>(fields[0]).value_or(0),
                    parse_number<int>(fields[1]).value_or(-1),
                    parse_number<int>(fields[2]).value_or(0)};
  if (trial.candidate < 0 || trial.candidate >= std::ssize(candidates())) return std::nullopt;
  return trial;
}

std::uint64_t Trial::key_for(std::uint64_t placement_key) const {
  return mix(mix(placement_key, tuning), candidate);
}

}  // namespace toporank
