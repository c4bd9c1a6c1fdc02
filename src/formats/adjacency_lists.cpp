// METIS and Scotch graphs, which both list every edge from both of its ends.
#include <algorithm>
#include <bit>
#include <limits>
#include <unordered_map>

#include "formats/edge_collector.hpp"
#include "model/limits.hpp"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr std::int64_t any_integer = std::numeric_limits<std::int64_t>::max();

/// Keeps each edge once, and checks by a sum of hashes that its other end lists it alike.
class MutualEdges {
 public:
  MutualEdges(const TextFile& file, const Lines& lines, std::int64_t vertices, std::int64_t arcs)
      : file_(file), lines_(lines), header_line_(lines.number()), declared_arcs_(arcs) {
    if (vertices > std::ssize(file.text())) {
      lines.fail("the file is cut short: it is too small for {} vertices", vertices);
    }
    balance_.resize(vertices);
    line_of_.resize(vertices);
    edges_.expect(std::min(arcs, std::ssize(file.text()) / 2) / 2);
  }

  void begin_vertex(std::int64_t vertex) { line_of_[vertex] = lines_.number(); }

  void add(std::int64_t from, std::int64_t to, WeightWord weight) {
    // An arc that runs backwards is dropped. Passed as a loop, its weight is still checked.
    if (from < to || weight.plain < 0) edges_.add(lines_, from, std::max(from, to), weight);
    const double real =
        weight.plain < 0 ? *parse_number<double>(weight.text) : static_cast<double>(weight.plain);
    const auto hash = mix(std::bit_cast<std::uint64_t>(real), std::min(from, to));
    if (from != to) balance_[std::max(from, to)] += from < to ? hash : -hash;
    ++arcs_;
  }

  GraphFile finish(std::string format) {
    for (size_t v = 0; v < balance_.size(); ++v) {
      if (balance_[v] == 0) continue;
      file_.fail_at(line_of_[v], "this vertex and an earlier one do not list each other alike");
    }
    if (arcs_ != declared_arcs_) {
      file_.fail_at(header_line_,
                    fmt::format("the header implies {} neighbours in all, but {} are listed",
                                declared_arcs_, arcs_));
    }
    return edges_.finish(std::ssize(balance_), std::move(format), Direction::unknown);
  }

 private:
  const TextFile& file_;
  const Lines& lines_;
  std::int64_t header_line_;
  std::int64_t declared_arcs_;
  EdgeCollector edges_;
  std::vector<std::uint64_t> balance_;
  std::vector<std::int64_t> line_of_;
  std::int64_t arcs_ = 0;
};

/// Three digits that are each 0 or 1, with leading zeros optional.
struct Flags {
  bool hundreds;
  bool tens;
  bool units;
};

Flags parse_flags(const Lines& lines, std::string_view word) {
  const std::int64_t digits = lines.integer(word, "format", 0, 111);
  if (digits % 10 > 1 || digits / 10 % 10 > 1)
    lines.fail("the format {} has a digit above 1", digits);
  return {digits >= 100, digits / 10 % 10 == 1, digits % 10 == 1};
}

/// Scotch's files are a stream of words, in which line ends mean nothing.
class Words {
 public:
  explicit Words(const TextFile& file) : lines_(file) {}
  const Lines& lines() const { return lines_; }

  bool at_end() {
    // A line has no blanks at its end.
    while (rest_.empty()) {
      if (!lines_.next()) return true;
      rest_ = lines_.text();
    }
    return false;
  }
  std::string_view next() { return take_word(rest()); }
  WeightWord weight() { return take_weight(rest()); }
  std::int64_t integer(std::string_view what, std::int64_t most, std::int64_t least = 0) {
    return lines_.take_integer(rest(), what, least, most);
  }
  std::int64_t size(std::string_view what, std::int64_t least, std::int64_t limit) {
    const std::string_view word = next();
    return lines_.size(word, what, least, limit);
  }

 private:
  std::string_view& rest() {
    if (at_end()) lines_.fail("the file is cut short");
    return rest_;
  }

  Lines lines_;
  std::string_view rest_;
};

/// Labelled vertices come in any order: the lowest label is rank 0.
std::unordered_map<std::int64_t, std::int64_t> ranks_of_labels(Words words, std::int64_t vertices,
                                                               Flags flags) {
  std::unordered_map<std::int64_t, std::int64_t> rank_of;
  std::vector<std::int64_t> labels;
  for (std::int64_t v = 0; v < vertices; ++v) {
    labels.push_back(words.integer("label", any_integer));
    if (!rank_of.emplace(labels.back(), 0).second)
      words.lines().fail("label {} is used twice", labels.back());
    if (flags.units) words.next();
    const std::int64_t degree = words.integer("degree", limits::edges);
    for (std::int64_t i = 0; i < degree * (flags.tens ? 2 : 1); ++i) words.next();
  }
  std::sort(labels.begin(), labels.end());
  for (std::int64_t rank = 0; rank < vertices; ++rank) rank_of[labels[rank]] = rank;
  return rank_of;
}

}  // namespace

GraphFile read_metis(const TextFile& file) {
  Lines lines(file);
  if (!lines.next_content('%')) lines.fail("the file is empty");
  std::string_view rest = lines.text();
  const std::int64_t vertices = lines.size(take_word(rest), "vertex count", 1, limits::ranks);
  const std::int64_t edge_count = lines.size(take_word(rest), "edge count", 0, limits::edges);
  const Flags flags = parse_flags(lines, rest.empty() ? "0" : take_word(rest));
  const std::int64_t constraints =
      rest.empty() ? 1 : lines.integer(take_word(rest), "constraint count", 0, 1024);
  const std::int64_t leading =
      flags.hundreds + (flags.tens ? std::max<std::int64_t>(1, constraints) : 0);

  MutualEdges edges(file, lines, vertices, 2 * edge_count);
  for (std::int64_t v = 0; v < vertices; ++v) {
    // An empty line is a vertex with no neighbours, so only comments are passed over.
    do {
      if (!lines.next())
        lines.fail("the file is cut short after {} of its {} vertices", v, vertices);
    } while (lines.text().starts_with('%'));
    edges.begin_vertex(v);
    rest = lines.text();
    for (std::int64_t i = 0; i < leading; ++i)
      lines.take_integer(rest, "vertex weight", 0, any_integer);
    while (!rest.empty()) {
      const std::int64_t neighbour = lines.take_integer(rest, "neighbour", 1, vertices) - 1;
      edges.add(v, neighbour, flags.units ? take_weight(rest) : WeightWord());
    }
  }
  if (lines.next_content('%')) {
    lines.fail("more than the {} vertices declared; an empty line counts as a vertex", vertices);
  }
  return edges.finish("METIS");
}

GraphFile read_scotch(const TextFile& file) {
  Words words(file);
  const Lines& lines = words.lines();
  words.integer("version", 0);
  const std::int64_t vertices = words.size("vertex count", 1, limits::ranks);
  const std::int64_t arcs = words.size("arc count", 0, 2 * limits::edges);
  MutualEdges edges(file, lines, vertices, arcs);
  const std::int64_t base = words.integer("base", any_integer - limits::ranks);
  const Flags flags = parse_flags(lines, words.next());
  const auto rank_of = ranks_of_labels(words, flags.hundreds ? vertices : 0, flags);
  const auto next_vertex = [&] {
    if (!flags.hundreds) return words.integer("neighbour", base + vertices - 1, base) - base;
    const std::string_view word = words.next();
    const auto known = rank_of.find(lines.integer(word, "label", 0, any_integer));
    if (known == rank_of.end()) lines.fail("no vertex has the label {}", word);
    return known->second;
  };
  for (std::int64_t position = 0; position < vertices; ++position) {
    const std::int64_t v = flags.hundreds ? next_vertex() : position;
    if (flags.units) words.integer("vertex weight", any_integer);
    const std::int64_t degree = words.integer("degree", limits::edges);
    edges.begin_vertex(v);
    for (std::int64_t i = 0; i < degree; ++i) {
      const WeightWord weight = flags.tens ? words.weight() : WeightWord();
      edges.add(v, next_vertex(), weight);
    }
  }
  if (!words.at_end()) lines.fail("more than the {} vertices declared", vertices);
  return edges.finish("Scotch");
}

}  // namespace toporank
