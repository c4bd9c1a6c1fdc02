#include "formats/table_columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "model/text.hpp"

namespace toporank {
namespace {

/// What a heading says that its column holds.
enum class Role {
  unknown,
  other,  ///< Known to be neither a rank nor traffic.
  source,
  target,
  rank,  ///< Whichever end has no column of its own.
  source_place,
  target_place,  ///< Its node, say. In a graph's own terms that is the rank.
  bytes,
  weight,
  size,  ///< Of one message, or of all.
  count,
};

constexpr std::string_view source_words = "src source sender from origin send row i u";
constexpr std::string_view target_words =
    "dst dest destination target tgt receiver to recv peer partner neighbour neighbor col column j "
    "v";
constexpr std::string_view place_words = "node host hostname socket numa cpu core gpu port thread";
constexpr std::string_view other_words =
    "tag comm communicator step iteration phase index unnamed "
    "time seconds latency duration note comment";
constexpr std::string_view statistic_words =
    "avg average mean median min max per percent pct rate sec";

/// In lower case. "srcRank" and "srcrank" are both "src rank".
std::string words_of(std::string_view heading) {
  std::string text;
  for (size_t i = 0; i < heading.size(); ++i) {
    const auto c = static_cast<unsigned char>(heading[i]);
    const bool starts_word = i > 1 && i + 1 < heading.size() && std::isupper(c) &&
                             std::islower(static_cast<unsigned char>(heading[i - 1])) &&
                             heading[i - 1] != 'i';
    if (starts_word) text += ' ';
    text += std::isalnum(c) ? static_cast<char>(std::tolower(c)) : ' ';
  }
  for (const std::string_view suffix : {"rank", "node", "host"}) {
    if (text.ends_with(suffix)) text.insert(text.size() - suffix.size(), " ");
  }
  return text;
}

bool has_any(const std::string& text, std::string_view list) {
  const auto known = words(list);
  const auto found = words(text);
  return std::find_first_of(found.begin(), found.end(), known.begin(), known.end()) != found.end();
}

double bytes_in_unit_of(const std::string& text) {
  constexpr std::string_view prefixes = "kmgt";
  for (size_t i = 0; i < prefixes.size(); ++i) {
    const char prefix = prefixes[i];
    const auto long_name = std::array{"kilo", "mega", "giga", "tera"}[i];
    if (has_any(text, fmt::format("{0}b {0}byte {0}bytes {1}bytes", prefix, long_name)))
      return std::pow(1000.0, i + 1);
    if (has_any(text, fmt::format("{}ib", prefix))) return std::pow(1024.0, i + 1);
  }
  if (text.find("byte") == std::string::npos && !has_any(text, "octets")) return 0;
  return has_any(text, "thousands")  ? 1e3
         : has_any(text, "millions") ? 1e6
         : has_any(text, "billions") ? 1e9
                                     : 1;
}

Role role_of(std::string_view heading) {
  const std::string text = words_of(heading);
  const bool is_source = has_any(text, source_words);
  const bool is_target = has_any(text, target_words);
  if (has_any(text, statistic_words)) return Role::unknown;
  const bool may_be_of_one =
      has_any(text, "size length len msg message") && !has_any(text, "total sum");
  if (bytes_in_unit_of(text) > 0) return may_be_of_one ? Role::size : Role::bytes;
  if (has_any(text, "count counts cnt calls messages msgs nmsgs nmsg num")) {
    if (!has_any(text, "rank")) return Role::count;
  }
  if (has_any(text, "weight volume vol traffic value data amount w")) return Role::weight;
  if (has_any(text, "size length len")) return Role::size;
  if (has_any(text, place_words) && !has_any(text, "rank"))
    return is_source ? Role::source_place : is_target ? Role::target_place : Role::other;
  if (is_source || is_target) return is_target ? Role::target : Role::source;
  if (has_any(text, "rank myrank pe process task")) return Role::rank;
  return trim(text).empty() || has_any(text, other_words) ? Role::other : Role::unknown;
}

class Headings {
 public:
  explicit Headings(const TableRows& rows) : rows_(rows) {
    for (size_t column = 0; column < rows.header().size(); ++column) {
      const bool is_number = column < rows.cells().size() && looks_numeric(rows.cells()[column]);
      const Role role = role_of(rows.header()[column]);
      roles_.push_back(role == Role::unknown && !is_number ? Role::other : role);
    }
  }

  /// The column with this role; -1 if there is none.
  int only(Role role, const char* meaning) const {
    const auto first = std::find(roles_.begin(), roles_.end(), role);
    if (first == roles_.end()) return -1;
    if (const auto second = std::find(first + 1, roles_.end(), role); second != roles_.end())
      ask(meaning, first - roles_.begin(), second - roles_.begin());
    return static_cast<int>(first - roles_.begin());
  }

  /// The same, for a role that says too little to win over any of the rivals.
  int unrivalled(Role role, const char* meaning, std::initializer_list<Role> rivals) const {
    const int column = only(role, meaning);
    const auto rival =
        std::find_first_of(roles_.begin(), roles_.end(), rivals.begin(), rivals.end());
    if (column >= 0 && rival != roles_.end()) ask(meaning, column, rival - roles_.begin());
    return column;
  }

  bool has(Role role) const { return std::count(roles_.begin(), roles_.end(), role) > 0; }

 private:
  [[noreturn]] void ask(const char* meaning, size_t one, size_t other) const {
    rows_.lines().fail(
        "is the {} in the column {} or in {}? Say so with --columns SOURCE,DESTINATION,WEIGHT",
        meaning, excerpt(rows_.header()[one]), excerpt(rows_.header()[other]));
  }

  const TableRows& rows_;
  std::vector<Role> roles_;
};

int weight_column(const Headings& headings) {
  constexpr const char* meaning = "traffic";
  if (headings.has(Role::bytes)) return headings.only(Role::bytes, meaning);
  if (headings.has(Role::weight)) return headings.only(Role::weight, meaning);
  if (headings.has(Role::size))
    return headings.unrivalled(Role::size, meaning, {Role::count, Role::unknown});
  if (headings.has(Role::count)) return headings.unrivalled(Role::count, meaning, {Role::unknown});
  return -1;
}

std::string name_of(const TableRows& rows, int column) {
  return rows.has_header() && column < std::ssize(rows.header()) && !rows.header()[column].empty()
             ? excerpt(rows.header()[column])
             : fmt::format("column {}", column + 1);
}

}  // namespace

std::optional<Columns> Columns::by_headings(const TableRows& rows) {
  const auto& header = rows.header();
  const auto is_numbered = [](std::string_view title) {
    return title.find_first_of("0123456789") != std::string_view::npos;
  };
  // A matrix's labels are numbered.
  if (!rows.has_header() || std::all_of(header.begin() + 1, header.end(), is_numbered))
    return std::nullopt;
  const Headings headings(rows);
  const bool names_ranks = headings.has(Role::source) || headings.has(Role::target);
  Columns columns{headings.only(Role::source, "source"),
                  headings.only(Role::target, "destination")};
  if (names_ranks && columns.source < 0) columns.source = headings.only(Role::rank, "source");
  if (names_ranks && columns.target < 0) columns.target = headings.only(Role::rank, "destination");
  if (!names_ranks) {
    columns.source = headings.unrivalled(Role::source_place, "source", {Role::rank, Role::unknown});
    columns.target =
        headings.unrivalled(Role::target_place, "destination", {Role::rank, Role::unknown});
  }
  if (columns.source < 0 || columns.target < 0) return std::nullopt;
  if (std::any_of(header.begin(), header.end(), [](std::string_view title) {
        return has_any(words_of(title), "direction dir");
      })) {
    rows.lines().fail(
        "the table has a column for the direction, so it may list each message twice. Keep only "
        "the rows that were sent, or count all with --columns SOURCE,DESTINATION,WEIGHT");
  }
  columns.weight = weight_column(headings);
  for (int column = 0; columns.weight < 0 && column < std::ssize(rows.cells()); ++column) {
    if (column == columns.source || column == columns.target || column >= std::ssize(header) ||
        header[column].empty() || !looks_numeric(rows.cells()[column]))
      continue;
    rows.lines().fail(
        "no column above is called bytes or weight. Is the traffic in {}? Say so with "
        "--columns SOURCE,DESTINATION,WEIGHT, or leave out WEIGHT to count the rows",
        excerpt(header[column]));
  }
  return columns;
}

Columns Columns::as_given(const TableRows& rows, std::string_view list) {
  const auto names = split(list, ',');
  if (names.size() < 2 || names.size() > 3)
    fail(Fault::usage, "--columns: {} is not SOURCE,DESTINATION[,WEIGHT]", excerpt(list));
  const auto& header = rows.header();
  std::vector<int> columns;
  for (const std::string_view name : names) {
    const auto heading = std::find_if(header.begin(), header.end(), [&](std::string_view title) {
      return lower(title) == lower(name);
    });
    const int column =
        parse_number<int>(name).value_or(
            heading == header.end() ? 0 : static_cast<int>(heading - header.begin()) + 1) -
        1;
    if (column < 0 || column >= std::max(std::ssize(header), std::ssize(rows.cells()))) {
      rows.lines().fail("the table has no column {}{}", excerpt(name),
                        header.empty() ? ""
                                       : "; its headings are " +
                                             excerpt(join({header.begin(), header.end()}, ", ")));
    }
    if (std::count(columns.begin(), columns.end(), column) > 0)
      fail(Fault::usage, "--columns names {} twice", excerpt(name));
    columns.push_back(column);
  }
  return {columns[0], columns[1], columns.size() > 2 ? columns[2] : -1};
}

std::string Columns::describe(const TableRows& rows) const {
  return fmt::format("from {} to {}, {}", name_of(rows, source), name_of(rows, target),
                     weight < 0 ? "each row counting as 1" : "weighed by " + name_of(rows, weight));
}

double Columns::bytes_per_weight(const TableRows& rows) const {
  const bool has_heading = rows.has_header() && weight >= 0 && weight < std::ssize(rows.header());
  return has_heading ? bytes_in_unit_of(words_of(rows.header()[weight])) : 0;
}

}  // namespace toporank
