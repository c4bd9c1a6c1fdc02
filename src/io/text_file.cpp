#include "io/text_file.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "io/input_guard.hpp"
#include "model/large_arrays.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {

TextFile::TextFile(std::string_view name, std::string text)
    : name_(printable(name)), text_(std::move(text)) {
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  if (const size_t nul = text_.find('\0'); nul != std::string::npos) {
    fail_at(line_at(nul), "a NUL byte: this is not UTF-8 text; unpack it or save it as UTF-8");
  }
}

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

TextFile TextFile::read(const std::string& path) {
  return {input_name(path), read_bytes(path, true)};
}

std::string read_bytes(const std::string& path, bool is_text) {
  const bool piped = path == "-";
  const std::string name = input_name(path);
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      piped ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  FILE* stream = piped ? stdin : opened.get();
  if (!stream) fail(Fault::input, "{}: {}", name, std::strerror(errno));
  InputGuard::note(fileno(stream));
  const auto check_size = [&](std::uintmax_t size) {
    if (size > limits::file_bytes) fail(Fault::limit, "{}: larger than the limit of 4 GiB", name);
  };
  constexpr size_t chunk = 1 << 16;
  std::string text;
  std::error_code not_regular;
  if (const auto size = std::filesystem::file_size(path, not_regular); !not_regular && !piped) {
    check_size(size);
    reserve_large(text, size + chunk);
  }
  for (size_t got = chunk; got == chunk;) {
    const size_t before = text.size();
    text.resize(before + chunk);
    got = std::fread(text.data() + before, 1, chunk, stream);
    text.resize(before + got);
    check_size(text.size());
    if (is_text && text.find('\0', before) != std::string::npos) break;
  }
  if (std::ferror(stream)) fail(Fault::input, "{}: {}", name, std::strerror(errno));
  return text;
}

std::int64_t TextFile::line_at(size_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  return 1 + std::count(before.begin(), before.end(), '\n');
}

void TextFile::fail_at(std::int64_t line, std::string_view cause, Fault fault) const {
  fail(fault, "{}:{}: {}", name_, std::max<std::int64_t>(line, 1), cause);
}

bool Lines::next() {
  if (rest_.empty()) return false;
  const size_t end = std::strcspn(rest_.data(), "\r\n");  // A text's only NUL is at its end.
  untrimmed_ = rest_.substr(0, end);
  line_ = trim(untrimmed_);
  rest_.remove_prefix(end);
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : !rest_.empty());
  ++number_;
  return true;
}

bool Lines::next_content(char comment) {
  while (next()) {
    if (!line_.empty() && line_.front() != comment) return true;
  }
  return false;
}

std::int64_t Lines::integer(std::string_view word, std::string_view what, std::int64_t least,
                            std::int64_t most) const {
  if (word.empty()) fail("the {} is missing", what);
  const auto value = parse_number<std::int64_t>(word);
  if (!value) fail("the {} {} is not a whole number", what, excerpt(word));
  if (*value < least || *value > most) {
    fail("the {} {} is out of range ({} to {})", what, *value, least, most);
  }
  return *value;
}

std::int64_t Lines::size(std::string_view word, std::string_view what, std::int64_t least,
                         std::int64_t limit) const {
  if (parse_number<double>(word).value_or(0) > static_cast<double>(limit)) {
    file_.fail_at(number_,
                  fmt::format("the {} {} is more than the limit of {}", what, excerpt(word), limit),
                  Fault::limit);
  }
  return integer(word, what, least, limit);
}

}  // namespace toporank
