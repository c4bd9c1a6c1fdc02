#include "formats/table_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/text.hpp"

namespace toporank {
namespace {

/// The comma is tried late, since beside the others it may be a decimal mark.
constexpr std::array separators{';', '\t', '|', ',', ' '};

/// A blank separator stands for any run of blanks. Returns the cells, with empty ones at the end.
std::int64_t split_row(std::string_view line, char separator,
                       std::vector<std::string_view>& cells) {
  cells.clear();
  bool quoted = false;
  for (size_t begin = 0, end = 0; end <= line.size(); ++end) {
    if (end < line.size()) {
      const char c = line[end];
      quoted = quoted != (c == '"');
      if (quoted || (c != separator && (separator != ' ' || c != '\t'))) continue;
    }
    std::string_view cell = trim(line.substr(begin, end - begin));
    begin = end + 1;
    if (cell.empty() && separator == ' ') continue;
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"') {
      cell = trim(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
  }
  const auto width = std::ssize(cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return width;
}

bool is_empty_row(std::string_view line) {
  if (!line.empty() && is_digit(line.front())) return false;
  const bool is_rule = line.find("---") != std::string_view::npos;
  return line.find_first_not_of(is_rule ? ",;|\t \"-:+" : ",;|\t \"") == std::string_view::npos;
}

/// A spreadsheet's error, such as #REF! or #N/A, is a bad cell and no comment.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with('%');
  const std::string_view cell = line.substr(0, line.find_first_of(",;|\t"));
  const bool is_error = cell.find(' ') == std::string_view::npos &&
                        (cell == "#N/A" || cell == "#NAME?" || cell.ends_with('!'));
  return !is_error;
}

bool may_group_thousands(std::string_view cell, size_t mark) {
  return mark <= 3 && cell.size() - mark == 4 && cell.front() != '0';
}

}  // namespace

bool looks_numeric(std::string_view cell) {
  const auto is_e = [](char c) { return c == 'e' || c == 'E'; };
  bool has_digit = false;
  for (size_t i = 0; i < cell.size(); ++i) {
    const char c = cell[i];
    has_digit |= is_digit(c);
    // A sign comes first or after the E, unlike the dashes of a date.
    const bool is_sign = (c == '-' || c == '+') && (i == 0 || is_e(cell[i - 1]));
    if (!is_digit(c) && c != '.' && c != ',' && !is_sign && !(is_e(c) && i > 0)) return false;
  }
  return has_digit;
}

/// Whether a first row with numbers is only a title: the table starts again below it.
bool TableRows::is_title() const {
  Lines ahead = lines_;
  while (ahead.next() && (is_empty_row(ahead.text()) || is_comment(ahead.text()))) continue;
  if (ahead.number() == lines_.number() || is_empty_row(ahead.text()) || is_comment(ahead.text()))
    return false;
  std::vector<std::string_view> below;
  for (const char separator : separators) {
    split_row(ahead.untrimmed(), separator, below);
    if (below.size() > 1) break;
  }
  const bool is_named = !cells_.front().empty() && !looks_numeric(cells_.front());
  if (below.size() < 2 || std::any_of(below.begin(), below.end(), looks_numeric)) {
    std::vector<std::string_view> own;
    return is_named && below.size() > 1 &&
           split_row(lines_.untrimmed(), separator_, own) !=
               split_row(ahead.untrimmed(), separator_, below) &&
           cells_.size() != below.size();
  }
  return true;
}

/// Whether this row is the title of a further block, above the header's next copy.
bool TableRows::is_followed_by_header() const {
  std::vector<std::string_view> below;
  for (Lines ahead = lines_;
       !header_.empty() && ahead.next() && ahead.number() < lines_.number() + 5;) {
    split_row(ahead.untrimmed(), separator_, below);
    if (below == header_) return true;
    if (!below.empty() && looks_numeric(below.front())) return false;
  }
  return false;
}

TableRows::TableRows(const TextFile& file) : file_(file), lines_(file) {
  std::string_view above;
  while (lines_.next()) {
    if (is_empty_row(lines_.text())) continue;
    if (is_comment(lines_.text())) {
      if (above.empty() || header_is_comment_) {
        above = lines_.text().substr(1);
        header_is_comment_ = true;
      }
      continue;
    }
    // A title may have numbers among its words, so with blanks as separators all cells but a label
    // must be numbers.
    for (const char separator : separators) {
      width_ = split_row(lines_.untrimmed(), separator, cells_);
      const auto numbers = std::count_if(cells_.begin(), cells_.end(), looks_numeric);
      if (numbers < 2 || (separator == ' ' && numbers < std::ssize(cells_) - (numbers > 2)))
        continue;
      separator_ = separator;
      split_row(above, separator, header_);
      const auto header_width = std::ssize(header_);
      // R and pandas leave out the corner above the labels of the rows.
      has_header_ =
          header_width > 1 && (header_is_comment_ ? header_.size() == cells_.size()
                                                  : header_width >= std::ssize(cells_) - 1);
      if (!has_header_) header_.clear();
      if ((has_header_ && header_width == width_ && looks_numeric(cells_.front()) &&
           std::none_of(header_.begin(), header_.end(), looks_numeric)) ||
          !is_title())
        return;
      break;
    }
    above = lines_.untrimmed();
    header_is_comment_ = false;
  }
  lines_.fail("there is no row of two or more numbers");
}

/// The short cut for a row of two or more cells that are all plain digits.
bool TableRows::split_plain_row(size_t most_cells) {
  cells_.clear();
  plain_numbers_.clear();
  std::string_view rest = lines_.untrimmed();
  while (cells_.size() < most_cells) {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    if (rest.empty() && separator_ == ' ') break;
    const char* cell = rest.data();
    const std::int64_t value = take_digits(rest);
    if (value < 0) return false;
    plain_numbers_.push_back(value);
    cells_.emplace_back(cell, rest.data());
    if (rest.empty()) break;
    if (rest.front() != separator_) return false;
    rest.remove_prefix(1);
  }
  width_ = std::ssize(cells_);
  return width_ > 1 && (header_.empty() || cells_.front() != header_.front());
}

bool TableRows::next_up_to(size_t cells) {
  if (std::exchange(on_unread_row_, false)) return true;
  while (lines_.next()) {
    if (split_plain_row(cells)) {
      seen_whole_ = true;
      return true;
    }
    plain_numbers_.clear();
    if (is_comment(lines_.text()) || is_empty_row(lines_.text())) continue;
    width_ = split_row(lines_.untrimmed(), separator_, cells_);
    if (cells_.empty() || cells_ == header_) continue;
    const bool has_numbers = cells_.size() > 1 && looks_numeric(cells_[1]) &&
                             (looks_numeric(cells_[0]) || separator_ != ' ');
    if (has_numbers || !is_followed_by_header()) return true;
  }
  // Fixed decimals give every weight a point, and shortest forms vary in length. This is neither.
  if (separator_ == '\t' && grouped_line_ > 0 && seen_whole_ && !seen_fraction_) {
    file_.fail_at(grouped_line_,
                  "the point may be a thousands separator; save numbers without one");
  }
  return false;
}

std::string_view TableRows::weight(size_t column) {
  const std::string_view cell = number(column);
  const size_t point = cell.find('.');
  if (point == std::string_view::npos) {
    seen_whole_ = true;
  } else if (!may_group_thousands(cell, point)) {
    seen_fraction_ = true;
  } else if (grouped_line_ == 0) {
    grouped_line_ = lines_.number();
  }
  return cell;
}

std::string_view TableRows::number(size_t column) {
  const std::string_view cell = column < cells_.size() ? cells_[column] : "";
  const size_t mark =
      std::find_if(cell.begin(), cell.end(),
                   [&](char c) { return c == ',' || (c == '.' && separator_ == ';'); }) -
      cell.begin();
  if (mark == cell.size() || !looks_numeric(cell)) return cell;
  const bool several = cell.find_first_of(",.") != cell.find_last_of(",.");
  if (several || may_group_thousands(cell, mark)) {
    lines_.fail("{} may have a thousands separator; save numbers without one", excerpt(cell));
  }
  rewritten_ = cell;
  rewritten_[mark] = '.';
  return rewritten_;
}

}  // namespace toporank
