#include "formats/edge_collector.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

struct Banner {
  bool coordinate;
  bool pattern;
  bool triangle;
  bool skew;
};

Banner read_banner(const TextFile& file, Lines& lines) {
  constexpr int max_lines_above = 20;
  do {
    if (!lines.next() || lines.number() > max_lines_above) {
      file.fail_at(1, "there is no %%MatrixMarket line");
    }
  } while (!lower(lines.text().substr(0, 14)).starts_with("%%matrixmarket"));
  const std::string text = lower(lines.text());
  const auto word = words(text);
  if (word.size() != 5 || word[1] != "matrix" || (word[2] != "coordinate" && word[2] != "array")) {
    lines.fail("expected '%%MatrixMarket matrix coordinate|array FIELD SYMMETRY'");
  }
  const Banner banner{word[2] == "coordinate", word[3] == "pattern", word[4] != "general",
                      word[4] == "skew-symmetric"};
  if (word[3] != "real" && word[3] != "double" && word[3] != "integer" &&
      word[3] != "unsigned-integer" && !(banner.pattern && banner.coordinate)) {
    lines.fail("the field {} cannot hold traffic; use real, integer or pattern", excerpt(word[3]));
  }
  if (banner.triangle && !banner.skew && word[4] != "symmetric" && word[4] != "hermitian") {
    lines.fail("the symmetry {} is unknown", excerpt(word[4]));
  }
  return banner;
}

void expect_end(const Lines& lines, std::string_view rest) {
  if (!trim(rest).empty()) lines.fail("{} is one field too many", excerpt(trim(rest)));
}

}  // namespace

GraphFile read_matrix_market(const TextFile& file) {
  Lines lines(file);
  const Banner banner = read_banner(file, lines);
  if (!lines.next_content('%')) lines.fail("the file is cut short before its size line");
  std::string_view rest = lines.text();
  const std::int64_t ranks = lines.size(take_word(rest), "row count", 1, limits::ranks);
  const std::int64_t columns = lines.size(take_word(rest), "column count", 1, limits::ranks);
  if (ranks != columns) lines.fail("a {} x {} matrix is not square", ranks, columns);
  const std::int64_t entries = banner.coordinate
                                   ? lines.size(take_word(rest), "entry count", 0, limits::edges)
                               : banner.triangle ? ranks * (ranks + (banner.skew ? -1 : 1)) / 2
                                                 : ranks * ranks;
  expect_end(lines, rest);

  EdgeCollector edges;
  if (banner.coordinate) edges.expect(std::min(entries, std::ssize(file.text()) / 4));
  std::int64_t row = banner.skew;
  std::int64_t column = 0;
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    if (!lines.next_content('%')) {
      lines.fail("the file is cut short after {} of its {} entries", entry, entries);
    }
    rest = lines.text();
    if (banner.coordinate) {
      row = lines.take_integer(rest, "row", 1, ranks) - 1;
      column = lines.take_integer(rest, "column", 1, ranks) - 1;
    }
    std::string_view written = banner.pattern ? "1" : rest;
    edges.add(lines, row, column, banner.pattern ? WeightWord() : take_weight(rest));
    expect_end(lines, rest);
    const std::string_view weight = banner.skew ? take_word(written) : "";
    if (banner.skew && parse_number<double>(weight) != 0.0) {
      lines.fail("a skew-symmetric matrix mirrors {} as a negative weight", excerpt(weight));
    }
    if (++row == ranks) {
      ++column;
      row = banner.triangle ? column + banner.skew : 0;
    }
  }
  if (lines.next_content('%')) lines.fail("there are more than the {} entries declared", entries);
  return edges.finish(ranks, "Matrix Market",
                      banner.triangle ? Direction::unknown : Direction::known);
}

}  // namespace toporank
