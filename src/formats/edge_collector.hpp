#pragma once

#include <string_view>
#include <vector>

#include "formats/graph_file.hpp"
#include "model/limits.hpp"

namespace toporank {

/// A weight of plain digits as its value, and any other as -1 and its text.
struct WeightWord {
  Weight plain = 1;
  std::string_view text{};
};

inline WeightWord take_weight(std::string_view& rest) {
  const Weight plain = take_plain_number(rest);
  return {plain, plain < 0 ? take_word(rest) : std::string_view()};
}

/// Gathers a file's edges. Whole weights stay exact; if any has a fraction, all are scaled by a
/// power of ten.
class EdgeCollector {
 public:
  /// Fails at the current line if `weight` is not a finite number of at least zero.
  void add(const Lines& lines, std::int64_t from, std::int64_t to, std::string_view weight);

  /// The same for a weight that is a number already. `integer` is given if it is exact.
  void add(std::int64_t from, std::int64_t to, double real, std::optional<Weight> integer);

  /// The same for a whole weight.
  void add(const Lines& lines, std::int64_t from, std::int64_t to, Weight weight) {
    if (!add_if_plain(from, to, weight))
      lines.locate([&] { add(from, to, static_cast<double>(weight), weight); });
  }

  void add(const Lines& lines, std::int64_t from, std::int64_t to, const WeightWord& weight) {
    weight.plain < 0 ? add(lines, from, to, weight.text) : add(lines, from, to, weight.plain);
  }

  /// The short cut for nearly all whole weights. If it returns false, use add().
  [[gnu::always_inline]] bool add_if_plain(std::int64_t from, std::int64_t to, Weight weight) {
    if (weight <= 0 || from == to || !whole_ || weight > limits::total_weight - total_ ||
        std::ssize(edges_.from) == limits::edges)
      return weight == 0;
    total_ += weight;
    append(from, to, weight);
    return true;
  }

  /// Makes room for about so many edges in all.
  void expect(std::int64_t count);
  std::int64_t count() const { return std::ssize(edges_.from); }

  GraphFile finish(std::int64_t ranks, std::string format, Direction direction);

  /// Like finish(), and with a question if the square matrix looks upside down.
  GraphFile finish_either_way_up(std::int64_t side, std::string format);

 private:
  [[gnu::always_inline]] void append(std::int64_t from, std::int64_t to, Weight weight) {
    edges_.from.push_back(static_cast<Vertex>(from));
    edges_.to.push_back(static_cast<Vertex>(to));
    edges_.weight.push_back(weight);
  }
  double scale_to_integers();

  EdgeColumns edges_;
  std::vector<double> reals_;  ///< Parallel to `edges_`, once a weight is not whole.
  std::vector<std::pair<Vertex, double>> diagonal_;
  Weight total_ = 0;
  bool whole_ = true;
};

}  // namespace toporank
