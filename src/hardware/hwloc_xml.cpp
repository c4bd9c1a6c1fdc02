#include "hardware/hwloc_xml.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "model/text.hpp"

namespace toporank {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t max_depth = 128;  // hwloc recurses.

/// Blanks keep the offsets, and so the line numbers, of the rest.
std::string with_comments_blanked(std::string text) {
  for (size_t at = 0; (at = text.find("<!--", at)) != npos;) {
    const size_t end = std::min(text.find("-->", at), text.size() - 3) + 3;
    while (at < end) text[at++] = ' ';
  }
  return text;
}

/// The names in a run of NAME="VALUE"; nothing if it is not one.
std::optional<std::set<std::string_view>> attribute_names(std::string_view text) {
  std::set<std::string_view> names;
  while (!(text = trim(text)).empty()) {
    const size_t equals = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    if (equals == npos || text.substr(equals, 2) != "=\"") return std::nullopt;
    const size_t quote = text.find_first_of("\"<", equals + 2);
    if (quote == npos || text[quote] != '"') return std::nullopt;
    if (!names.insert(text.substr(0, equals)).second) return std::nullopt;
    text.remove_prefix(quote + 1);
  }
  return names;
}

/// Takes what is between < and >, updates the names of the open elements, and says if all is well.
bool follow_tag(std::string_view tag, std::vector<std::string_view>& open) {
  if (tag.starts_with('/')) {
    if (open.empty() || open.back() != trim(tag.substr(1))) return false;
    open.pop_back();
    return true;
  }
  const bool empty = tag.ends_with('/');
  if (empty) tag.remove_suffix(1);
  const std::string_view element = take_word(tag);
  if (!empty) open.push_back(element);
  const auto names = attribute_names(tag);
  if (!names || open.size() > max_depth) return false;
  return element != "object" || (names->contains("type") &&
                                 names->contains("cpuset") == names->contains("complete_cpuset") &&
                                 names->contains("nodeset") == names->contains("complete_nodeset"));
}

}  // namespace

std::string checked_hwloc_xml(const TextFile& file) {
  std::string text = with_comments_blanked(file.text());
  const size_t root = text.find("<topology");
  if (root == npos) file.fail_at(1, "no <topology> element: this is not hwloc XML");
  std::vector<std::string_view> open;
  size_t end = root;
  do {
    const size_t start = text.find('<', end);
    end = text.find('>', start);
    if (end == npos) {
      file.fail_at(file.line_at(text.size()), "the file is cut short: </topology> is missing");
    }
    if (!follow_tag(std::string_view(text).substr(start + 1, end - start - 1), open)) {
      file.fail_at(file.line_at(start), "this tag is damaged or out of place");
    }
  } while (!open.empty());
  text.erase(0, root);
  std::erase(text, '\r');
  return text;
}

}  // namespace toporank
