#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {

/// What messages call a path. "-" is standard input.
std::string input_name(const std::string& path);

/// All of a file, or only up to a little past a NUL byte if it is to be text.
std::string read_bytes(const std::string& path, bool is_text = false);

/// A UTF-8 text and the name that messages call it by.
class TextFile {
 public:
  TextFile(std::string_view name, std::string text);

  /// "-" is standard input.
  static TextFile read(const std::string& path);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  /// The number of the line that holds the byte at `offset`.
  std::int64_t line_at(size_t offset) const;

  [[noreturn]] void fail_at(std::int64_t line, std::string_view cause,
                            Fault fault = Fault::input) const;

  /// Runs `step`, and adds this file and that line to its error.
  template <class Step>
  auto locate(std::int64_t line, Step step) const {
    try {
      return step();
    } catch (const Error& error) {
      fail_at(line, error.what(), error.fault() == Fault::limit ? Fault::limit : Fault::input);
    }
  }

 private:
  std::string name_;
  std::string text_;
};

/// Walks the lines of a file, which may end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(const TextFile& file) : file_(file), rest_(file.text()) {}

  /// Moves to the next line; false at the end.
  bool next();

  /// Moves to the next line that is not blank and does not start with `comment`.
  bool next_content(char comment);

  /// Without the blanks at its ends.
  std::string_view text() const { return line_; }
  std::string_view untrimmed() const { return untrimmed_; }
  std::int64_t number() const { return number_; }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    file_.fail_at(number_, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Runs `step`, and adds this file and line to its error.
  template <class Step>
  auto locate(Step step) const {
    return file_.locate(number_, step);
  }

  /// The whole number that `word` spells, which must lie in [least, most].
  std::int64_t integer(std::string_view word, std::string_view what, std::int64_t least,
                       std::int64_t most) const;

  /// Like integer(), for the first word of `rest`, which it removes. `least` is at least zero.
  std::int64_t take_integer(std::string_view& rest, std::string_view what, std::int64_t least,
                            std::int64_t most) const {
    std::string_view after = rest;
    const std::int64_t value = take_plain_number(after);
    if (value < least || value > most) return integer(take_word(rest), what, least, most);
    rest = after;
    return value;
  }

  /// Like integer(), for a size whose upper bound is one of our limits.
  std::int64_t size(std::string_view word, std::string_view what, std::int64_t least,
                    std::int64_t limit) const;

 private:
  const TextFile& file_;
  std::string_view rest_;
  std::string_view untrimmed_;
  std::string_view line_;
  std::int64_t number_ = 0;
};

}  // namespace toporank
