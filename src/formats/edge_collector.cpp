#include "formats/edge_collector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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
  const auto for_each_cell = [&](bool reversed, auto visit) {
    const auto rank_of = [&](std::int64_t row) { return reversed ? side - 1 - row : row; };
    for (const auto& [rank, weight] : diagonal_) visit(rank_of(rank), rank, weight);
    for (size_t i = 0; i < edges_.size(); ++i) {
      visit(rank_of(edges_[i].from), edges_[i].to,
            whole_ ? static_cast<double>(edges_[i].weight) : reals_[i]);
    }
  };
  const auto to_self = [&](bool reversed) {
    double sum = 0;
    for_each_cell(reversed, [&](std::int64_t from, std::int64_t to, double weight) {
      if (from == to) sum += weight;
    });
    return sum;
  };
  // Sums what pairs send more one way than the other.
  const auto one_sided = [&](bool reversed) {
    std::vector<std::vector<std::pair<Vertex, double>>> with_higher_ranks(side);
    for_each_cell(reversed, [&](std::int64_t from, std::int64_t to, double weight) {
      if (from != to)
        with_higher_ranks[std::min(from, to)].emplace_back(std::max(from, to),
                                                           from < to ? weight : -weight);
    });
    std::vector<double> balance(side);
    double sum = 0;
    for (const auto& flows : with_higher_ranks) {
      for (const auto& [peer, weight] : flows) balance[peer] += weight;
      for (const auto& [peer, weight] : flows) sum += std::abs(std::exchange(balance[peer], 0));
    }
    return sum;
  };
  const double upright = to_self(false);
  const double reversed = to_self(true);
  return reversed <= upright && 4 * (reversed + one_sided(true)) < upright + one_sided(false);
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
