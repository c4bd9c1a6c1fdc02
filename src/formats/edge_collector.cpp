#include "formats/edge_collector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Doubles hold every whole number below this.
constexpr double exact_range = 9e15;
constexpr double largest_real = 1e200;

}  // namespace

void EdgeCollector::add(const Lines& lines, std::int64_t from, std::int64_t to,
                        std::string_view weight) {
  std::optional<Weight> integer = parse_number<Weight>(weight);
  const auto real = integer ? static_cast<double>(*integer) : parse_number<double>(weight);
  if (weight.empty()) lines.fail("the weight is missing");
  if (!real) lines.fail("the weight {} is not a number", excerpt(weight));
  if (*real < 0) lines.fail("the weight {} is negative", excerpt(weight));
  if (!(*real < largest_real))
    lines.fail("the weight {} is not finite, or too large", excerpt(weight));
  lines.locate([&] { add(from, to, *real, integer); });
}

void EdgeCollector::add(std::int64_t from, std::int64_t to, double real,
                        std::optional<Weight> integer) {
  if (real == 0) return;
  if (!(real > 0 && real < largest_real))
    fail(Fault::input,
         "the weight {} from rank {} to rank {} is negative, not finite, or too large", real, from,
         to);
  if (from == to) {
    diagonal_.emplace_back(from, real);
    return;
  }
  if (!integer && real < exact_range && real == std::floor(real))
    integer = static_cast<Weight>(real);

  if (whole_ && (!integer || *integer > limits::total_weight - total_)) {
    whole_ = false;
    for (const Edge& edge : edges_) reals_.push_back(static_cast<double>(edge.weight));
  }
  if (whole_) {
    total_ += *integer;
  } else {
    reals_.push_back(real);
  }
  if (std::ssize(edges_) == limits::edges)
    fail(Fault::limit, "more edges than the limit of {}", limits::edges);
  edges_.push_back({static_cast<Vertex>(from), static_cast<Vertex>(to), integer.value_or(0)});
}

bool EdgeCollector::looks_upside_down(std::int64_t side) const {
  struct Oddness {
    double to_self = 0;
    double one_sided = 0;
  };
  const auto oddness = [&](bool reversed) {
    Oddness odd;
    // By pair, and negative in one direction, so that the two cancel.
    std::vector<std::pair<std::int64_t, double>> flows;
    const auto add = [&](std::int64_t row, std::int64_t to, double weight) {
      const std::int64_t from = reversed ? side - 1 - row : row;
      if (from == to) odd.to_self += weight;
      if (from != to)
        flows.emplace_back(std::min(from, to) * side + std::max(from, to),
                           from < to ? weight : -weight);
    };
    for (const auto& [rank, weight] : diagonal_) add(rank, rank, weight);
    for (size_t i = 0; i < edges_.size(); ++i)
      add(edges_[i].from, edges_[i].to, whole_ ? static_cast<double>(edges_[i].weight) : reals_[i]);
    std::sort(flows.begin(), flows.end());
    for (size_t i = 0; i < flows.size(); ++i) {
      const bool is_answered = i + 1 < flows.size() && flows[i + 1].first == flows[i].first;
      odd.one_sided += std::abs(flows[i].second + (is_answered ? flows[i + 1].second : 0));
      i += is_answered;
    }
    return odd;
  };
  const bool would_send_to_self =
      diagonal_.empty() && std::any_of(edges_.begin(), edges_.end(), [&](const Edge& edge) {
        return edge.from + edge.to == side - 1;
      });
  if (would_send_to_self) return false;
  const Oddness upright = oddness(false);
  const Oddness reversed = oddness(true);
  return reversed.to_self <= upright.to_self &&
         4 * (reversed.to_self + reversed.one_sided) < upright.to_self + upright.one_sided;
}

double EdgeCollector::scale_to_integers() {
  const double total = std::max(std::reduce(reals_.begin(), reals_.end()), 1 / largest_real);
  const double finest = std::floor(std::log10(exact_range / total));
  const auto all_whole = [&](double scale) {
    return std::all_of(reals_.begin(), reals_.end(), [&](double real) {
      return std::abs(real * scale - std::round(real * scale)) <= 1e-12 * real * scale;
    });
  };
  double digits = std::min(1.0, finest);
  while (digits < finest && !all_whole(std::pow(10, digits))) ++digits;
  const double scale = std::pow(10, digits);
  for (size_t i = 0; i < edges_.size(); ++i) {
    edges_[i].weight = std::max<Weight>(1, std::llround(reals_[i] * scale));
  }
  return scale;
}

GraphFile EdgeCollector::finish(std::int64_t ranks, std::string format, Direction direction) {
  const double unit = whole_ ? 1 : 1 / scale_to_integers();
  return {Graph(static_cast<int>(ranks), edges_, direction), unit, std::move(format)};
}

}  // namespace toporank
