#include "cli/path_redirection.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace toporank {
namespace {

namespace fs = std::filesystem;

bool is_path_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 ||
         std::string_view("/._-+@").find(c) != std::string_view::npos;
}

/// /a/case is not named in /old/a/case or in /a/case2, but it is in -I/a/case and file:///a/case/x.
bool stands_alone(std::string_view text, size_t begin, size_t end) {
  if (end < text.size() && text[end] != '/' && is_path_character(text[end])) return false;
  size_t start = begin;
  while (start > 0 && is_path_character(text[start - 1])) --start;
  const std::string_view lead = text.substr(start, begin - start);
  if (lead.empty() && begin > 0) {
    const bool is_closing_tag = text[begin - 1] == '<' && text.substr(end).starts_with('>');
    // What follows a variable, as in ${ROOT}/a/case, is only the end of a path.
    return !is_closing_tag && std::string_view("})~").find(text[begin - 1]) == std::string::npos;
  }
  return lead.find_first_not_of('/') == std::string_view::npos ||
         (lead.front() == '-' && lead.find('/') == std::string_view::npos);
}

std::string replaced(std::string text, std::string_view old_path, std::string_view new_path) {
  std::string result;
  size_t taken = 0;
  for (size_t at = text.find(old_path); at != std::string::npos;
       at = text.find(old_path, std::max(at + 1, taken))) {
    if (!stands_alone(text, at, at + old_path.size())) continue;
    result.append(text, taken, at - taken).append(new_path);
    taken = at + old_path.size();
  }
  if (taken == 0) return text;
  return result.append(text, taken);
}

/// How else a script may write `folder`: through a link, as the shell's $PWD does, or starting from
/// a variable, as in ~/case or $SLURM_SUBMIT_DIR/case.
std::vector<std::string> other_spellings(const fs::path& folder) {
  std::vector<std::string> spellings;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view setting = *entry;
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos || !setting.substr(equals).starts_with("=/")) continue;
    const std::string name(setting.substr(0, equals));
    const std::string value(setting.substr(equals + 1, setting.find_last_not_of('/') - equals));
    std::error_code error;
    const fs::path above = fs::canonical(value, error);
    if (error || !is_within(folder, above)) continue;
    const std::string rest = above == folder ? "" : "/" + folder.lexically_relative(above).string();
    spellings.push_back(value + rest);
    // A variable that names the folder itself gets a new value, and each cd changes OLDPWD.
    if (rest.empty() || name == "OLDPWD") continue;
    spellings.push_back(std::string("$").append(name).append(rest));
    spellings.push_back(std::string("${").append(name).append("}").append(rest));
    if (name == "HOME") spellings.push_back("~" + rest);
  }
  return spellings;
}

/// Each must be looked up on the disk, so a long list of files is not read to its end.
std::set<std::string> absolute_paths_in(std::string_view text) {
  constexpr size_t most = 256;
  std::set<std::string> paths;
  for (size_t at = text.find('/'); at != std::string_view::npos && paths.size() < most;) {
    size_t end = at;
    while (end < text.size() && is_path_character(text[end])) ++end;
    const std::string_view path = text.substr(at, end - at);
    const size_t length = path.find_last_not_of('/') + 1;
    if (length > 0 && stands_alone(text, at, end)) paths.emplace(path.substr(0, length));
    at = text.find('/', end);
  }
  return paths;
}

bool climbs_out(const fs::path& relative) {
  const fs::path normal = relative.lexically_normal();
  return !normal.empty() && *normal.begin() == "..";
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

bool needs_no_quotes(const fs::path& path) {
  return std::ranges::all_of(path.native(), is_path_character);
}

PathRedirection::PathRedirection(fs::path original, fs::path copy)
    : original_(std::move(original)), copy_(std::move(copy)) {
  // A text that spells the path otherwise may lack the quotes that the copy's path needs.
  if (needs_no_quotes(copy_)) spellings_ = other_spellings(original_);
  spellings_.push_back(original_);
  std::sort(spellings_.begin(), spellings_.end());
  spellings_.erase(std::unique(spellings_.begin(), spellings_.end()), spellings_.end());
}

std::string PathRedirection::in_text(std::string text) const {
  for (const std::string& spelling : spellings_)
    text = replaced(std::move(text), spelling, copy_.native());
  if (!needs_no_quotes(copy_)) return text;
  // A link may lead here under a name that no variable has, as /home does to /gpfs/home.
  for (const std::string& path : absolute_paths_in(text)) {
    const fs::path inside = counterpart_of(path);
    if (!inside.empty() && needs_no_quotes(inside))
      text = replaced(std::move(text), path, inside.native());
  }
  return text;
}

std::string PathRedirection::in_word(const std::string& word) const {
  if (std::string direct = in_text(word); direct != word) return direct;
  // The path may be the value of a flag, as in --output=../case/result.
  for (const size_t start : {size_t{0}, word.find('=') + 1}) {
    const fs::path path = word.substr(start);
    if (path.is_relative() && !climbs_out(path)) continue;
    if (const fs::path inside = counterpart_of(original_ / path); !inside.empty())
      return word.substr(0, start) + inside.string();
  }
  return word;
}

fs::path PathRedirection::in_link(const fs::path& target, const fs::path& folder) const {
  if (target.is_relative() && !climbs_out(folder / target)) return target;
  const fs::path absolute = original_ / folder / target;
  if (fs::path inside = counterpart_of(absolute); !inside.empty()) return inside;
  return copy_.parent_path() == original_.parent_path() ? target : absolute;
}

std::string PathRedirection::undone(std::string text) const {
  return replaced(std::move(text), copy_.native(), original_.native());
}

fs::path PathRedirection::counterpart_of(const fs::path& path) const {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  if (error || !is_within(real, original_)) return {};
  return copy_.native() + real.native().substr(original_.native().size());
}

}  // namespace toporank
