#include "formats/matrix_labels.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr std::string_view digits = "0123456789";

using Labels = std::vector<std::string_view>;

/// The runs of digits in a label, each after the word that stands before it.
std::vector<std::pair<std::string, int>> numbers_in(std::string_view label) {
  const double whole = parse_number<double>(label).value_or(-1);  // As in 1.0 and 1e+01.
  if (whole >= 0 && whole <= limits::ranks && whole == static_cast<int>(whole))
    return {{"", static_cast<int>(whole)}};
  std::vector<std::pair<std::string, int>> numbers;
  for (size_t at = 0; (at = label.find_first_of(digits)) != std::string_view::npos;) {
    const size_t end = std::min(label.find_first_not_of(digits, at), label.size());
    const auto before = words(label.substr(0, at), " _-.:#=@/([");
    numbers.emplace_back(before.empty() ? "" : lower(before.back()),
                         parse_number<int>(label.substr(at, end - at)).value_or(limits::ranks));
    label.remove_prefix(end);
  }
  return numbers;
}

bool means_rank(std::string_view word) {
  const auto known = words("r rank ranks p proc process pe t task mpi src dst from to");
  return word.empty() || std::count(known.begin(), known.end(), word) > 0;
}

/// The number in each label that tells it from the others; nothing if there is none.
std::optional<std::vector<int>> telling_numbers(const Labels& labels, bool& are_ranks) {
  std::optional<std::vector<int>> best;
  for (size_t field = 0; !labels.empty(); ++field) {
    std::vector<int> numbers;
    bool names_ranks = true;
    for (const std::string_view label : labels) {
      const auto found = numbers_in(label);
      if (field >= found.size()) return best;
      names_ranks &= means_rank(found[field].first);
      numbers.push_back(found[field].second);
    }
    if (std::set(numbers.begin(), numbers.end()).size() < numbers.size() || (best && !names_ranks))
      continue;
    best = std::move(numbers);
    are_ranks = names_ranks;
  }
  return std::vector<int>{};
}

void check_distinct(const Labels& labels) {
  std::set<std::string_view> seen;
  for (const std::string_view label : labels) {
    if (!seen.insert(label).second)
      fail(Fault::input, "the label {} is used twice", excerpt(label));
  }
}

}  // namespace

MatrixLabels::MatrixLabels(const Labels& columns, const Labels& rows) {
  check_distinct(columns);
  check_distinct(rows);
  bool are_ranks = true;
  const auto of_rows = telling_numbers(rows, are_ranks);
  const auto of_columns = telling_numbers(columns, are_ranks);
  if (!of_rows || !of_columns) {
    const Labels& in_order = columns.empty() ? rows : columns;
    const auto has_digits = [](std::string_view label) { return !numbers_in(label).empty(); };
    const auto odd = std::find_if_not(in_order.begin(), in_order.end(), has_digits);
    if (odd != in_order.end() &&
        std::count_if(in_order.begin(), in_order.end(), has_digits) > std::ssize(in_order) / 2)
      fail(Fault::input, "the label {} has no number, as the others do; remove any totals",
           excerpt(*odd));
    for (const std::string_view label : in_order) ranks_[label] = rank_count_++;
    for (const std::string_view label : rows) {
      if (!ranks_.contains(label))
        fail(Fault::input, "the row {} has no column of that name", excerpt(label));
    }
    reading_ = "ranks in the order of the labels";
    return;
  }
  std::set<int> all(of_rows->begin(), of_rows->end());
  all.insert(of_columns->begin(), of_columns->end());
  const int highest = *all.rbegin();
  // Hosts, say, have numbers that only give their order. And many programs count from one.
  const bool only_order =
      (!are_ranks && *all.begin() > 0) || (*all.begin() == 1 && highest == std::ssize(all));
  if (!only_order && highest >= limits::ranks)
    fail(Fault::limit, "a label is more than the limit of {} ranks", limits::ranks);
  const std::vector<int> ascending(all.begin(), all.end());
  for (const auto& [labels, numbers] :
       {std::pair(&rows, &*of_rows), std::pair(&columns, &*of_columns)}) {
    for (size_t i = 0; i < labels->size(); ++i) {
      const auto position = std::lower_bound(ascending.begin(), ascending.end(), (*numbers)[i]);
      ranks_[(*labels)[i]] =
          only_order ? static_cast<int>(position - ascending.begin()) : *position;
    }
  }
  rank_count_ = only_order ? static_cast<int>(all.size()) : highest + 1;
  reading_ = only_order
                 ? fmt::format("ranks by their labels, of which {} is rank 0", ascending.front())
                 : "ranks by their labels";
}

}  // namespace toporank
