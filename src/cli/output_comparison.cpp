#include "cli/output_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <map>

#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

struct Number {
  std::string_view text;
  double value;
  bool is_real;  ///< Has a point or an exponent, and is in range, unlike 9e999 in a checksum.
};

/// Only the values of its numbers are kept, since a line has many and they are seldom looked at.
struct Line {
  std::string_view text;
  size_t position;
  const double* values;
};

struct Shape {
  size_t number_count = 0;
  std::vector<Line> lines;
};
using Mask = std::vector<bool>;

/// The lines of an output, by what is left of them without their numbers.
struct Shapes : std::map<std::string, Shape> {
  std::deque<std::vector<double>> value_blocks;
};

/// Returns the line's shape.
std::string take_apart(std::string_view text, std::vector<Number>& numbers) {
  std::string shape;
  numbers.clear();
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end;) {
    if (is_digit(*at) || (*at == '-' && at + 1 < end && is_digit(at[1]))) {
      double value = 0;
      const auto [after, error] = std::from_chars(at, end, value);
      const std::string_view number(at, after - at);
      numbers.push_back(
          {number, value,
           error == std::errc{} && number.find_first_of(".eE") != std::string_view::npos});
      shape += '\n';
      at = after;
    } else if (*at++ != ' ') {  // Columns shift when a number changes its width.
      shape += at[-1];
    }
  }
  return shape;
}

template <class Visitor>
void for_each_line(std::string_view output, const ComparisonRules& rules, Visitor visit) {
  while (!output.empty()) {
    const size_t end = std::min(output.find('\n'), output.size() - 1) + 1;
    const std::string_view text = trim(output.substr(0, end));
    output.remove_prefix(end);
    const auto is_in_text = [&](const std::string& part) {
      return text.find(part) != std::string_view::npos;
    };
    if (!text.empty() && std::none_of(rules.ignore.begin(), rules.ignore.end(), is_in_text))
      visit(text);
  }
}

Shapes shapes_of(std::string_view output, const ComparisonRules& rules) {
  constexpr size_t block_size = 4096;
  Shapes shapes;
  std::vector<Number> numbers;
  size_t position = 0;
  for_each_line(output, rules, [&](std::string_view text) {
    Shape& shape = shapes[take_apart(text, numbers)];
    auto& blocks = shapes.value_blocks;
    if (blocks.empty() || blocks.back().size() + numbers.size() > blocks.back().capacity())
      blocks.emplace_back().reserve(std::max(block_size, numbers.size()));
    shape.number_count = numbers.size();
    shape.lines.push_back({text, position++, blocks.back().data() + blocks.back().size()});
    for (const Number& number : numbers) blocks.back().push_back(number.value);
  });
  return shapes;
}

/// What is left of a sum that cancels is a small multiple of a power of two. Another number is that
/// by chance, to its printed digits, at most one time in five.
bool is_rounding_residue(const Number& number) {
  const std::string_view digits = number.text.substr(0, number.text.find_first_of("eE"));
  const size_t point = digits.find('.');
  const size_t decimals = point == std::string_view::npos ? 0 : digits.size() - point - 1;
  const int exponent =
      parse_number<int>(number.text.substr(std::min(number.text.size(), digits.size() + 1)))
          .value_or(0);
  const double last_digit = std::pow(10.0, exponent - static_cast<int>(decimals));
  const double unit =
      std::exp2(std::ceil(std::log2(std::max(5 * last_digit, std::abs(number.value) / 65536))));
  return std::abs(std::remainder(number.value, unit)) <= 0.51 * last_digit;
}

bool close(const Number& a, const Number& b, const ComparisonRules& rules, double scale) {
  if (a.text == b.text || !(a.is_real || b.is_real)) return a.text == b.text;
  const double larger = std::max(std::abs(a.value), std::abs(b.value));
  if (std::abs(a.value - b.value) <= rules.tolerance * larger) return true;
  return larger < rules.tolerance / 100 * scale &&
         (rules.takes_tiny_as_zero || (is_rounding_residue(a) && is_rounding_residue(b)));
}

/// The largest real number of a line, and at least one. Integers are often counts or ids.
double scale_of(const std::vector<Number>& numbers) {
  double scale = 1;
  for (const Number& number : numbers)
    scale = std::max(scale, number.is_real ? std::abs(number.value) : 0);
  return scale;
}

/// The first pair of lines that differ in a number that `mask` selects, or null.
std::pair<const Line*, const Line*> first_difference(std::vector<Line>& a, std::vector<Line>& b,
                                                     const Mask& mask, const ComparisonRules& rules,
                                                     bool ordered) {
  const auto before = [&](const Line& x, const Line& y) {
    for (size_t i = 0; !ordered && i < mask.size(); ++i) {
      if (mask[i] && x.values[i] != y.values[i]) return x.values[i] < y.values[i];
    }
    return x.position < y.position;
  };
  std::sort(a.begin(), a.end(), before);
  std::sort(b.begin(), b.end(), before);
  std::vector<Number> ours;
  std::vector<Number> theirs;
  for (size_t line = 0; line < a.size(); ++line) {
    bool same = !ordered || a[line].position == b[line].position;
    if (same && a[line].text == b[line].text) continue;
    take_apart(a[line].text, ours);
    take_apart(b[line].text, theirs);
    const double scale = scale_of(ours);
    for (size_t i = 0; same && i < mask.size(); ++i)
      same = !mask[i] || close(ours[i], theirs[i], rules, scale);
    if (!same) return {&a[line], &b[line]};
  }
  return {nullptr, nullptr};
}

/// Selects, one by one, each number with which the plain runs still agree.
Mask steady_numbers(const std::vector<std::vector<Line>*>& runs, size_t count,
                    const ComparisonRules& rules) {
  Mask mask(count, true);
  const auto agree = [&] {
    return std::none_of(runs.begin() + 1, runs.end(), [&](std::vector<Line>* run) {
      return first_difference(*runs.front(), *run, mask, rules, false).first != nullptr;
    });
  };
  if (agree()) return mask;
  mask.assign(mask.size(), false);
  for (auto&& selected : mask) {
    selected = true;
    selected = agree();
  }
  return mask;
}

/// Among more numbers than this that change from run to run, some agree by chance.
constexpr size_t max_unsteady_words = 32;

using WordCounts = std::map<std::string_view, int>;

WordCounts count_words(const Shapes& run, const std::set<std::string_view>& settled_shapes) {
  WordCounts counts;
  for (const auto& [shape, entry] : run) {
    if (settled_shapes.contains(shape)) continue;
    for (const Line& line : entry.lines) {
      for (const std::string_view word : words(line.text, " \t,;:=()")) ++counts[word];
    }
  }
  return counts;
}

/// A result may share its line with a random name, or its shape with a timing.
std::set<std::string> words_lost(const std::deque<Shapes>& runs, const Shapes& actual,
                                 const std::set<std::string_view>& settled_shapes,
                                 double tolerance) {
  size_t unsteady = 0;
  WordCounts steady = count_words(runs.front(), settled_shapes);
  for (size_t run = 1; run < runs.size(); ++run) {
    WordCounts counts = count_words(runs[run], settled_shapes);
    unsteady += std::erase_if(
        steady, [&](const auto& entry) { return counts[entry.first] != entry.second; });
  }
  if (unsteady > max_unsteady_words) return {};
  std::set<double> values;
  for (const auto& [word, count] : count_words(actual, settled_shapes)) {
    steady.erase(word);
    if (const auto value = parse_number<double>(word); value && std::isfinite(*value))
      values.insert(*value);
  }
  std::set<std::string> lost;
  for (const auto& [word, count] : steady) {
    const auto value = word.find_first_of(".eE") == std::string_view::npos
                           ? std::nullopt
                           : parse_number<double>(word);
    const double margin = value ? tolerance * std::abs(*value) : 0;
    if (!value || values.lower_bound(*value - margin) == values.upper_bound(*value + margin))
      lost.emplace(word);
  }
  return lost;
}

}  // namespace

std::uint64_t digest_of_lines(std::string_view output, const ComparisonRules& rules) {
  std::uint64_t sum = 0;
  for_each_line(output, rules, [&](std::string_view text) { sum += mix(digest(text)); });
  return sum;
}

OutputVerdict compare_outputs(const std::vector<std::string_view>& plain,
                              std::string_view scrambled, const ComparisonRules& rules) {
  if (std::count(plain.begin(), plain.end(), scrambled) == std::ssize(plain)) {
    OutputVerdict same;
    for_each_line(scrambled, rules, [&](std::string_view) { ++same.lines_compared; });
    return same;
  }
  std::deque<Shapes> runs;
  for (const std::string_view output : plain) runs.push_back(shapes_of(output, rules));
  Shapes actual = shapes_of(scrambled, rules);
  const bool ordered =
      rules.ordered && std::count(plain.begin(), plain.end(), plain.front()) == std::ssize(plain);

  OutputVerdict verdict;
  bool shapes_vary = false;
  std::set<std::string_view> settled_shapes;
  for (auto& [shape, first] : runs.front()) {
    std::vector<Line>& expected = first.lines;
    std::vector<std::vector<Line>*> alike;
    for (Shapes& run : runs) {
      const auto lines = run.find(shape);
      if (lines != run.end() && lines->second.lines.size() == expected.size())
        alike.push_back(&lines->second.lines);
    }
    if (alike.size() < 2) {
      shapes_vary = true;
      continue;
    }
    const Mask mask = steady_numbers(alike, first.number_count, rules);
    verdict.unsteady_numbers += static_cast<int>(std::count(mask.begin(), mask.end(), false));
    if (std::count(mask.begin(), mask.end(), false) == 0 || expected.size() > max_unsteady_words)
      settled_shapes.insert(shape);
    std::vector<Line>& found = actual[shape].lines;
    if (found.size() != expected.size()) {
      verdict.differences.push_back(
          {shape, fmt::format("lines like {}: {} in a plain run, {} when scrambled",
                              excerpt(expected.front().text), expected.size(), found.size())});
    } else if (const auto [was, is] = first_difference(expected, found, mask, rules, ordered);
               was) {
      verdict.differences.push_back(
          {shape, fmt::format("plain:     {}\n  scrambled: {}", printable(was->text.substr(0, 200)),
                              printable(is->text.substr(0, 200)))});
    }
    if (mask.empty() || std::count(mask.begin(), mask.end(), true) > 0) {
      verdict.lines_compared += static_cast<int>(expected.size());
    }
  }
  // Where plain runs print lines of their own, so may this one.
  for (const auto& entry : actual) {
    const auto has_it = [&](const Shapes& run) { return run.contains(entry.first); };
    if (shapes_vary || std::any_of(runs.begin(), runs.end(), has_it)) continue;
    verdict.differences.push_back(
        {"", "only when scrambled: " + excerpt(entry.second.lines.front().text)});
  }
  verdict.lost_words = words_lost(runs, actual, settled_shapes, rules.tolerance);
  return verdict;
}

}  // namespace toporank
