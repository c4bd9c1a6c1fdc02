#include "model/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/error.hpp"
#include "model/limits.hpp"

namespace toporank {
namespace {

/// ASCII only, since <cctype> follows the host program's locale.
std::string with_case(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return result;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) { return with_case(text, 'A', 'a'); }
std::string upper(std::string_view text) { return with_case(text, 'a', 'A'); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> found;
  for (size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, at);
    found.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return found;
}

std::string_view take_word(std::string_view& text) {
  size_t begin = 0;
  while (begin < text.size() && is_blank(text[begin])) ++begin;
  size_t end = begin;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const std::string_view word = text.substr(begin, end - begin);
  text.remove_prefix(end);
  return word;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 60;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::vector<int> parse_ranges(std::string_view text, std::string_view separators) {
  std::vector<int> numbers;
  for (const std::string_view range : words(text, separators)) {
    const auto bounds = split(range, '-');
    const int low = parse_number<int>(bounds.front()).value_or(-1);
    const int high = parse_number<int>(bounds.back()).value_or(-1);
    if (bounds.size() > 2 || low < 0 || high < low || high >= limits::cpus_per_node ||
        numbers.size() > limits::cpus_per_node)
      fail(Fault::input, "{} is not an ascending range of CPUs", excerpt(range));
    for (int number = low; number <= high; ++number) numbers.push_back(number);
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

std::string amount(double value) {
  if (value < 1e4) return fmt::format("{:.4g}", value);
  for (const char prefix : std::string_view("kMGTPE")) {
    value /= 1000;
    if (value < 999.95) return fmt::format("{:.4g}{}", value, prefix);
  }
  return fmt::format("{:.4g}", value * 1e18);
}

std::string byte_amount(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           std::string_view("._-/+,:@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return word + "'";
}

std::string as_ranges(const std::vector<int>& ascending, char separator) {
  std::string text;
  for (size_t first = 0, last = 0; first < ascending.size(); first = ++last) {
    while (last + 1 < ascending.size() && ascending[last + 1] == ascending[last] + 1) ++last;
    if (first > 0) text += separator;
    text += std::to_string(ascending[first]);
    if (last > first) text += "-" + std::to_string(ascending[last]);
  }
  return text;
}

}  // namespace toporank
