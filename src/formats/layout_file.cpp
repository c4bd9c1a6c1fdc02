#include "formats/layout_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace toporank {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;
constexpr std::array<std::pair<const char*, int Site::*>, 4> site_columns{
    {{"node", &Site::node}, {"socket", &Site::socket}, {"numa", &Site::numa}, {"l3", &Site::l3}}};

/// One array for each property, indexed by rank, which is far smaller than an object for each rank.
Json columns_of(const std::vector<Seat>& seats) {
  Json columns;
  for (const auto& [name, member] : site_columns) {
    Json& column = columns[name];
    for (const Seat& seat : seats) column.push_back(seat.site.*member);
  }
  for (const Seat& seat : seats) {
    columns["cpus"].push_back(as_ranges(seat.cpus));
    columns["cores"].push_back(as_ranges(seat.cores));
  }
  return columns;
}

Json document(const char* format, const std::vector<NodeIdentity>& nodes) {
  Json json{{"format", format}, {"version", version}, {"nodes", Json::array()}};
  for (const NodeIdentity& node : nodes) {
    json["nodes"].push_back({{"host", node.host},
                             {"launcher_host", node.launcher_host},
                             {"switch_address", node.switch_address}});
  }
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<int> parse_ranges(const Json& text) {
  std::vector<int> numbers;
  for (const std::string_view range : words(text.get_ref<const std::string&>(), ",")) {
    const auto bounds = split(range, '-');
    const int low = parse_number<int>(bounds.front()).value_or(-1);
    const int high = parse_number<int>(bounds.back()).value_or(-1);
    if (low <= (numbers.empty() ? -1 : numbers.back()) || high < low ||
        high >= limits::cpus_a_node) {
      fail(Fault::input, "{} is not an ascending range of CPUs", excerpt(range));
    }
    for (int number = low; number <= high; ++number) numbers.push_back(number);
  }
  return numbers;
}

RankLayout layout_of(const Json& json, const char* key) {
  RankLayout layout;
  for (const Json& node : json.at("nodes")) {
    layout.nodes.push_back({node.at("host"), node.at("launcher_host"), node.at("switch_address")});
  }
  const Json& columns = json.at(key);
  layout.seats.resize(columns.at("node").size());
  if (layout.seats.empty()) fail(Fault::input, "there are no ranks");
  for (size_t rank = 0; rank < layout.seats.size(); ++rank) {
    Seat& seat = layout.seats[rank];
    for (const auto& [name, member] : site_columns) {
      const Json& id = columns.at(name).at(rank);
      if (!id.is_number_integer() || id < Site::unknown || id > limits::ranks) {
        fail(Fault::input, "the {} of rank {} is not an id", name, rank);
      }
      seat.site.*member = id;
    }
    if (seat.site.node < 0 || seat.site.node >= std::ssize(layout.nodes)) {
      fail(Fault::input, "rank {} is on node {}, which is not listed", rank, seat.site.node);
    }
    seat.cpus = parse_ranges(columns.at("cpus").at(rank));
    seat.cores = parse_ranges(columns.at("cores").at(rank));
  }
  return layout;
}

template <class Read>
auto read_document(const TextFile& file, const char* format, Read read) {
  constexpr int deepest = 8;
  try {
    const Json json = Json::parse(file.text(), [](int depth, Json::parse_event_t, Json&) {
      if (depth > deepest) fail(Fault::input, "the JSON is nested too deeply");
      return true;
    });
    if (json.at("format") != format) fail(Fault::input, "its format is not {}", format);
    if (json.at("version") != version) {
      fail(Fault::input, "its version is not {}; a newer toporank may have written it", version);
    }
    return read(json);
  } catch (const Json::parse_error& error) {
    file.fail_at(file.line_at(error.byte), "the JSON is malformed or cut short");
  } catch (const std::exception& error) {
    file.fail_at(1, printable(error.what()));
  }
}

}  // namespace

std::string ranks_file_text(const RankLayout& layout) {
  Json json = document("toporank-ranks", layout.nodes);
  json["ranks"] = columns_of(layout.seats);
  return text_of(json);
}

RankLayout read_ranks_file(const TextFile& file) {
  return read_document(file, "toporank-ranks",
                       [](const Json& json) { return layout_of(json, "ranks"); });
}

std::string advice_file_text(const AdviceFile& advice) {
  Json json = document("toporank-advice", advice.advised.nodes);
  json["baseline"] = columns_of(advice.baseline.seats);
  json["ranks"] = columns_of(advice.advised.seats);
  return text_of(json);
}

AdviceFile read_advice_file(const TextFile& file) {
  return read_document(file, "toporank-advice", [](const Json& json) {
    AdviceFile advice{layout_of(json, "baseline"), layout_of(json, "ranks")};
    if (advice.baseline.seats.size() != advice.advised.seats.size()) {
      fail(Fault::input, "the baseline and the advice differ in their number of ranks");
    }
    return advice;
  });
}

std::string placement_file_text(const PlacementFile& placement) {
  Json json = document("toporank-placement", placement.layout.nodes);
  json["ranks"] = columns_of(placement.layout.seats);
  json["new_rank"] = placement.new_rank;
  json["gain"] = placement.gain;
  json["reason"] = placement.reason;
  json["sketch"] = placement.sketch;
  return text_of(json);
}

PlacementFile read_placement_file(const TextFile& file) {
  return read_document(file, "toporank-placement", [](const Json& json) {
    PlacementFile placement{
        layout_of(json, "ranks"), {}, json.at("gain"), json.at("reason"), json.at("sketch")};
    std::vector<char> taken(placement.layout.seats.size());
    for (const Json& rank : json.at("new_rank")) {
      if (!rank.is_number_unsigned() || rank >= taken.size() || std::exchange(taken[rank], 1) != 0)
        fail(Fault::input, "new_rank has a rank twice, or one that the job lacks");
      placement.new_rank.push_back(rank);
    }
    const std::vector<int>& order = placement.new_rank;
    if (!order.empty() && (order.size() != taken.size() || order.front() != 0))
      fail(Fault::input, "new_rank leaves out a rank, or moves rank 0");
    return placement;
  });
}

}  // namespace toporank
