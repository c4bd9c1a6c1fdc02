#include "cli/output_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "model/text.hpp"

namespace toporank {
namespace {

struct Number {
  std::string_view text;
  double value;
  bool is_real;  ///< Has a point or an exponent, and is in range, unlike 9e999 in a checksum.
};

/// A line with its numbers taken out of its shape.
struct Line {
  std::string_view text;
  size_t position;
  std::vector<Number> numbers;
};
using Shapes = std::map<std::string, std::vector<Line>>;
using Mask = std::vector<bool>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Shapes shapes_of(const std::string& output, const ComparisonRules& rules) {
  Shapes shapes;
  size_t position = 0;
  for (const std::string_view text : split(output, '\n')) {
    const auto occurs = [&](const std::string& part) {
      return text.find(part) != std::string_view::npos;
    };
    if (text.empty() || std::any_of(rules.ignore.begin(), rules.ignore.end(), occurs)) continue;
    Line line{text, position++, {}};
    std::string shape;
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at < end;) {
      if (is_digit(*at) || (*at == '-' && at + 1 < end && is_digit(at[1]))) {
        double value = 0;
        const auto [after, error] = std::from_chars(at, end, value);
        const std::string_view number(at, after - at);
        line.numbers.push_back(
            {number, value,
             error == std::errc{} && number.find_first_of(".eE") != std::string_view::npos});
        shape += '\n';
        at = after;
      } else if (*at++ != ' ') {  // Columns shift when a number changes its width.
        shape += at[-1];
      }
    }
    shapes[shape].push_back(std::move(line));
  }
  return shapes;
}

bool close(const Number& a, const Number& b, double tolerance) {
  if (a.text == b.text || !(a.is_real || b.is_real)) return a.text == b.text;
  return std::abs(a.value - b.value) <= tolerance * std::max(std::abs(a.value), std::abs(b.value));
}

/// The first pair of lines that differ in a number that `mask` selects, or null.
std::pair<const Line*, const Line*> first_difference(std::vector<Line>& a, std::vector<Line>& b,
                                                     const Mask& mask, double tolerance,
                                                     bool ordered) {
  const auto before = [&](const Line& x, const Line& y) {
    for (size_t i = 0; !ordered && i < mask.size(); ++i) {
      if (mask[i] && x.numbers[i].value != y.numbers[i].value)
        return x.numbers[i].value < y.numbers[i].value;
    }
    return x.position < y.position;
  };
  std::sort(a.begin(), a.end(), before);
  std::sort(b.begin(), b.end(), before);
  for (size_t line = 0; line < a.size(); ++line) {
    bool same = !ordered || a[line].position == b[line].position;
    for (size_t i = 0; same && i < mask.size(); ++i) {
      same = !mask[i] || close(a[line].numbers[i], b[line].numbers[i], tolerance);
    }
    if (!same) return {&a[line], &b[line]};
  }
  return {nullptr, nullptr};
}

/// Selects, one by one, each number with which the plain runs still agree.
Mask steady_numbers(const std::vector<std::vector<Line>*>& runs, double tolerance) {
  Mask mask(runs.front()->front().numbers.size(), true);
  const auto agree = [&] {
    return std::none_of(runs.begin() + 1, runs.end(), [&](std::vector<Line>* run) {
      return first_difference(*runs.front(), *run, mask, tolerance, false).first != nullptr;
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

}  // namespace

OutputVerdict compare_outputs(const std::vector<std::string>& plain, const std::string& scrambled,
                              const ComparisonRules& rules) {
  std::vector<Shapes> runs;
  for (const std::string& output : plain) runs.push_back(shapes_of(output, rules));
  Shapes actual = shapes_of(scrambled, rules);
  const bool ordered =
      rules.ordered && std::count(plain.begin(), plain.end(), plain.front()) == std::ssize(plain);

  OutputVerdict verdict;
  bool shapes_vary = false;
  for (auto& [shape, expected] : runs.front()) {
    std::vector<std::vector<Line>*> alike;
    for (Shapes& run : runs) {
      const auto lines = run.find(shape);
      if (lines != run.end() && lines->second.size() == expected.size())
        alike.push_back(&lines->second);
    }
    if (alike.size() < 2) {
      shapes_vary = true;
      continue;
    }
    const Mask mask = steady_numbers(alike, rules.tolerance);
    verdict.unsteady_numbers += static_cast<int>(std::count(mask.begin(), mask.end(), false));
    std::vector<Line>& found = actual[shape];
    if (found.size() != expected.size()) {
      verdict.differences.push_back(
          fmt::format("lines like {}: {} in a plain run, {} when scrambled",
                      excerpt(expected.front().text), expected.size(), found.size()));
    } else if (const auto [was, is] =
                   first_difference(expected, found, mask, rules.tolerance, ordered);
               was) {
      verdict.differences.push_back(fmt::format("plain:     {}\n  scrambled: {}",
                                                printable(was->text.substr(0, 200)),
                                                printable(is->text.substr(0, 200))));
    }
    if (mask.empty() || std::count(mask.begin(), mask.end(), true) > 0) {
      verdict.lines_compared += static_cast<int>(expected.size());
    }
  }
  // Where plain runs print lines of their own, so may this one.
  for (const auto& entry : actual) {
    const auto has_it = [&](const Shapes& run) { return run.contains(entry.first); };
    if (shapes_vary || std::any_of(runs.begin(), runs.end(), has_it)) continue;
    verdict.differences.push_back("only when scrambled: " + excerpt(entry.second.front().text));
  }
  return verdict;
}

}  // namespace toporank
