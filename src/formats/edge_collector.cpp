#include "formats/edge_collector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/large_arrays.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Doubles hold every whole number below this.
constexpr double exact_range = 9e15;
constexpr double largest_real = 1e200;

/// What `from` sends to `to`. For each `from`, the calls must come with ascending `to`.
class Cells {
 public:
  Cells(const Graph& graph, std::span<const double> to_self)
      : graph_(graph), to_self_(to_self), next_(to_self.size()) {}

  double at(Vertex from, Vertex to) {
    if (from == to) return to_self_[from];
    const auto peers = graph_.neighbours(from);
    int& i = next_[from];
    while (i < std::ssize(peers) && peers[i] < to) ++i;
    return i < std::ssize(peers) && peers[i] == to ? graph_.sent(from, i) : 0;
  }

 private:
  const Graph& graph_;
  std::span<const double> to_self_;
  std::vector<int> next_;
};

/// Whether a square matrix looks more like traffic with its rows reversed: ranks seldom send to
/// themselves, and most pairs send about as much each way.
bool looks_upside_down(const Graph& graph, std::span<const double> to_self) {
  const Vertex last = graph.vertex_count() - 1;
  // Either way up, the oddity is what ranks send to themselves, and pairs more one way than back.
  double upright = std::reduce(to_self.begin(), to_self.end());
  double reversed = 0;
  for (Vertex row = 0; row <= last; ++row) {
    const auto peers = graph.neighbours(row);
    const auto self = std::lower_bound(peers.begin(), peers.end(), last - row);
    if (row == last - row) reversed += to_self[row];
    if (self != peers.end() && *self == last - row)
      reversed += graph.sent(row, static_cast<int>(self - peers.begin()));
  }
  if (reversed > upright) return false;
  for (Vertex row = 0; row <= last; ++row) {
    const auto peers = graph.neighbours(row);
    for (int i = 0; i < std::ssize(peers) && peers[i] < row; ++i)
      upright += std::abs(2 * graph.sent(row, i) - static_cast<double>(graph.weights(row)[i]));
  }
  Cells cells(graph, to_self);
  for (Vertex rank = 0; rank <= last && 4 * reversed < upright; ++rank) {
    const auto add = [&](Vertex peer, double sent) {
      if (sent == 0) return;
      // A pair counts at its lower rank, if that sends anything.
      const double back = cells.at(last - peer, rank);
      if (peer > rank || back == 0) reversed += std::abs(sent - back);
    };
    add(last - rank, to_self[last - rank]);
    graph.for_each_flow(last - rank, [&](Vertex peer, double sent, double) { add(peer, sent); });
  }
  return 4 * reversed < upright;
}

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
    reals_.assign(edges_.weight.begin(), edges_.weight.end());
  }
  if (whole_) {
    total_ += *integer;
  } else {
    reals_.push_back(real);
  }
  if (count() == limits::edges)
    fail(Fault::limit, "more edges than the limit of {}", limits::edges);
  append(from, to, integer.value_or(0));
}

void EdgeCollector::expect(std::int64_t count) {
  const size_t room = std::min(count, limits::edges);
  reserve_large(edges_.from, room);
  // The graph may add an opposite to each.
  reserve_large(edges_.to, 2 * room);
  reserve_large(edges_.weight, 2 * room);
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
  for (size_t i = 0; i < reals_.size(); ++i) {
    edges_.weight[i] = std::max<Weight>(1, std::llround(reals_[i] * scale));
  }
  return scale;
}

GraphFile EdgeCollector::finish(std::int64_t ranks, std::string format, Direction direction) {
  const double unit = whole_ ? 1 : 1 / scale_to_integers();
  reals_ = std::vector<double>();
  return {Graph::from_columns(static_cast<int>(ranks), std::move(edges_), direction), unit,
          std::move(format)};
}

GraphFile EdgeCollector::finish_either_way_up(std::int64_t side, std::string format) {
  GraphFile file = finish(side, std::move(format), Direction::known);
  std::vector<double> to_self(side);
  for (const auto& [rank, weight] : diagonal_) to_self[rank] += weight / file.unit;
  if (looks_upside_down(file.graph, to_self)) {
    file.question =
        "this matrix looks upside down. Is rank 0 in its last row? Give --graph-format "
        "dense-reversed if so, and else --graph-format dense";
  }
  return file;
}

}  // namespace toporank
