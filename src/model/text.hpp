#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace toporank {

inline constexpr std::string_view blanks = " \t\r\n";

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Removes the digits that `text` starts with and returns their value. If there are none, or so
/// many that they might overflow, it returns -1 and leaves `text` alone.
inline std::int64_t take_digits(std::string_view& text) {
  constexpr size_t most = 18;
  std::uint64_t value = 0;
  size_t length = 0;
  for (; length < text.size() && is_digit(text[length]); ++length)
    value = 10 * value + (text[length] - '0');
  if (length == 0 || length > most) return -1;
  text.remove_prefix(length);
  return static_cast<std::int64_t>(value);
}

/// If the first word of `text` is such digits, removes it and returns its value; else -1. This is
/// the readers' short cut past take_word() and parse_number().
inline std::int64_t take_plain_number(std::string_view& text) {
  std::string_view rest = text;
  while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
  const std::int64_t value = take_digits(rest);
  if (value < 0 || (!rest.empty() && !is_blank(rest.front()))) return -1;
  text = rest;
  return value;
}

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The non-empty runs between any of the separators.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = blanks);

/// Removes the first word from `text` and returns it; empty if there is none.
std::string_view take_word(std::string_view& text);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Replaces control characters, so that users' text cannot drive a terminal or break a line.
std::string printable(std::string_view text);

/// Users' text for a message: printable, shortened and in quotes.
std::string excerpt(std::string_view text);

/// `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// "0-3,8" for the ascending numbers 0, 1, 2, 3, 8.
std::string as_ranges(const std::vector<int>& ascending, char separator = ',');

/// The inverse, in any order and for CPUs or cores. Throws if `text` is no such list.
std::vector<int> parse_ranges(std::string_view text, std::string_view separators = ",");

/// Four digits and a metric prefix: "950", "33.55M".
std::string amount(double value);

/// Three digits and a unit: "950 bytes", "33.6 MB".
std::string byte_amount(double bytes);

/// The number that `text` spells in full, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace toporank
