#include "formats/table_rows.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace toporank {
namespace {

/// A blank separator stands for any run of blanks.
void split_row(std::string_view line, char separator, std::vector<std::string_view>& cells) {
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
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool looks_numeric(std::string_view cell) {
  return cell.find_first_not_of("0123456789+-.,eE") == std::string_view::npos &&
         cell.find_first_of("0123456789") != std::string_view::npos;
}

/// A spreadsheet's error, such as #REF! or #N/A, is a bad cell and no comment.
bool is_comment(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;|\t"));
  const bool is_error = cell.find(' ') == std::string_view::npos &&
                        (cell == "#N/A" || cell == "#NAME?" || cell.ends_with('!'));
  return (line.starts_with('#') && !is_error) || line.starts_with('%');
}

bool may_group_thousands(std::string_view cell, size_t mark) {
  return mark <= 3 && cell.size() - mark == 4 && cell.front() != '0';
}

}  // namespace

TableRows::TableRows(const TextFile& file) : file_(file), lines_(file) {
  std::string_view above;
  while (lines_.next()) {
    if (lines_.text().find_first_not_of(",;|\t \"") == std::string_view::npos) continue;
    if (is_comment(lines_.text())) {
      if (above.empty() || header_is_comment_) {
        above = lines_.text().substr(1);
        header_is_comment_ = true;
      }
      continue;
    }
    // The comma is tried late, since beside the others it may be a decimal mark. A title may have
    // numbers among its words, so with blanks as separators all cells but a label must be numbers.
    for (const char separator : {';', '\t', '|', ',', ' '}) {
      split_row(lines_.untrimmed(), separator, cells_);
      const auto numbers = std::count_if(cells_.begin(), cells_.end(), looks_numeric);
      if (numbers < 2 || (separator == ' ' && numbers < std::ssize(cells_) - (numbers > 2)))
        continue;
      separator_ = separator;
      split_row(above, separator, header_);
      if (header_.size() < 2) header_.clear();
      return;
    }
    above = lines_.untrimmed();
    header_is_comment_ = false;
  }
  lines_.fail("there is no row of two or more numbers");
}

bool TableRows::next() {
  if (std::exchange(on_unread_row_, false)) return true;
  while (lines_.next()) {
    if (is_comment(lines_.text())) continue;
    split_row(lines_.untrimmed(), separator_, cells_);
    if (!cells_.empty() && cells_ != header_) return true;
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
  const size_t mark = cell.find_first_of(separator_ == ';' ? ",." : ",");
  if (mark == std::string_view::npos || !looks_numeric(cell)) return cell;
  const bool several = cell.find_first_of(",.") != cell.find_last_of(",.");
  if (several || may_group_thousands(cell, mark)) {
    lines_.fail("{} may have a thousands separator; save numbers without one", excerpt(cell));
  }
  rewritten_ = cell;
  rewritten_[mark] = '.';
  return rewritten_;
}

}  // namespace toporank
