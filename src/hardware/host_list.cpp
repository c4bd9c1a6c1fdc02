#include "hardware/host_list.hpp"

#include <unistd.h>

#include <array>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr size_t longest_name = 255;

void check_count(double hosts, std::string_view list) {
  if (hosts > limits::hosts) {
    fail(Fault::limit, "{} names more hosts than the limit of {}", excerpt(list), limits::hosts);
  }
}

/// The numbers between one pair of brackets. The lower bound's digits give the width.
std::vector<std::string> expand_ranges(std::string_view ranges, std::string_view item) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto bounds = split(range, '-');
    const auto low = parse_number<std::uint64_t>(bounds.front());
    const auto high = parse_number<std::uint64_t>(bounds.back());
    if (bounds.size() > 2 || !low || !high || *low > *high || bounds.front().size() > 20) {
      fail(Fault::input, "{} in {} is not an ascending range", excerpt(range), excerpt(item));
    }
    check_count(static_cast<double>(numbers.size()) + static_cast<double>(*high - *low) + 1, item);
    for (std::uint64_t i = 0; i <= *high - *low; ++i) {
      numbers.push_back(fmt::format("{:0{}}", *low + i, bounds.front().size()));
    }
  }
  return numbers;
}

void expand_item(std::string_view item, std::vector<std::string>& hosts) {
  std::vector<std::vector<std::string>> pieces;
  double count = 1;
  size_t length = 0;
  for (std::string_view rest = item; !rest.empty();) {
    const bool bracket = rest.front() == '[';
    const size_t end = bracket ? rest.find(']') : rest.find_first_of("[]");
    if (bracket ? end == std::string_view::npos : end == 0) {
      fail(Fault::input, "the brackets of {} do not match", excerpt(item));
    }
    pieces.push_back(bracket ? expand_ranges(rest.substr(1, end - 1), item)
                             : std::vector{std::string(rest.substr(0, end))});
    rest.remove_prefix(std::min(rest.size(), bracket ? end + 1 : end));
    count *= static_cast<double>(pieces.back().size());
    check_count(static_cast<double>(hosts.size()) + count, item);
    length += pieces.back().back().size();
    if (length > longest_name) fail(Fault::input, "the name {} is too long", excerpt(item));
  }
  for (size_t index = 0; index < static_cast<size_t>(count); ++index) {
    std::string name;
    auto stride = static_cast<size_t>(count);
    for (const auto& piece : pieces) {
      stride /= piece.size();
      name += piece[index / stride % piece.size()];
    }
    hosts.push_back(std::move(name));
  }
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> hosts;
  bool in_brackets = false;
  for (size_t begin = 0, end = 0; end <= list.size(); ++end) {
    const char c = end < list.size() ? list[end] : ',';
    if (c == '[' || c == ']') in_brackets = c == '[';
    const bool separator = c == ',' || blanks.find(c) != std::string_view::npos;
    if (end < list.size() && (in_brackets || !separator)) continue;
    if (end > begin) expand_item(list.substr(begin, end - begin), hosts);
    begin = end + 1;
  }
  return hosts;
}

std::vector<int> expand_counts(std::string_view counts) {
  std::vector<int> result;
  for (const std::string_view item : split(counts, ',')) {
    const auto parts = words(item, "(x)");
    const int count = parts.empty() ? 0 : parse_number<int>(parts[0]).value_or(0);
    const auto repeats = parts.size() < 2 ? 1 : parse_number<std::int64_t>(parts[1]).value_or(0);
    if (count < 1 || repeats < 1 || parts.size() > 2) {
      fail(Fault::input, "{} is not a list of counts such as 2(x3),1", excerpt(counts));
    }
    check_count(static_cast<double>(result.size()) + static_cast<double>(repeats), counts);
    result.insert(result.end(), repeats, count);
  }
  return result;
}

std::string own_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string_view short_name(std::string_view host) {
  const bool is_address = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_address ? host : host.substr(0, host.find('.'));
}

}  // namespace toporank
