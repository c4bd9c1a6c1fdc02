#include "formats/layout_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;

/// One array for each property, indexed by rank, which is far smaller than an object for each rank.
Json columns_of(const std::vector<Binding>& bindings) {
  Json columns;
  for (const LevelTraits& level : cpu_levels) {
    Json& column = columns[level.key];
    for (const Binding& binding : bindings) column.push_back(binding.location.*level.id);
  }
  for (const Binding& binding : bindings) {
    columns["cpus"].push_back(as_ranges(binding.cpus));
    columns["cores"].push_back(as_ranges(binding.cores));
  }
  return columns;
}

Json document(const char* format, const std::vector<NodeIdentity>& nodes) {
  Json json{{"format", format}, {"version", version}, {"nodes", Json::array()}};
  for (const NodeIdentity& node : nodes) {
    json["nodes"].push_back({{"host", node.host},
                             {"launcher_host", node.launcher_host},
                             {"switch_address", node.switch_address}});
    if (node.gpus > 0) json["nodes"].back()["gpus"] = node.gpus;
    if (node.reserved_cores)
      json["nodes"].back()["reserved_cores"] = as_ranges(*node.reserved_cores);
  }
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

RankLayout layout_of(const Json& json, const char* key) {
  RankLayout layout;
  for (const Json& node : json.at("nodes")) {
    layout.nodes.push_back({node.at("host"), node.at("launcher_host"), node.at("switch_address"),
                            node.value("gpus", 0)});
    if (node.contains("reserved_cores"))
      layout.nodes.back().reserved_cores = parse_ranges(node["reserved_cores"].get<std::string>());
  }
  const Json& columns = json.at(key);
  layout.bindings.resize(columns.at("node").size());
  if (layout.bindings.empty()) fail(Fault::input, "there are no ranks");
  for (size_t rank = 0; rank < layout.bindings.size(); ++rank) {
    Binding& binding = layout.bindings[rank];
    for (const LevelTraits& level : cpu_levels) {
      const Json& id = columns.at(level.key).at(rank);
      if (!id.is_number_integer() || id < Location::unknown || id > limits::ranks) {
        fail(Fault::input, "the {} of rank {} is not an id", level.key, rank);
      }
      binding.location.*level.id = id;
    }
    if (binding.location.node < 0 || binding.location.node >= std::ssize(layout.nodes)) {
      fail(Fault::input, "rank {} is on node {}, which is not listed", rank, binding.location.node);
    }
    binding.cpus = parse_ranges(columns.at("cpus").at(rank).get<std::string>());
    binding.cores = parse_ranges(columns.at("cores").at(rank).get<std::string>());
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
      fail(Fault::version, "its version is not {}; a newer toporank may have written it", version);
    }
    return read(json);
  } catch (const Json::parse_error& error) {
    file.fail_at(file.line_at(error.byte), "the JSON is malformed or cut short");
  } catch (const Error& error) {
    file.fail_at(1, printable(error.what()),
                 error.fault() == Fault::version ? Fault::version : Fault::input);
  } catch (const std::exception& error) {
    file.fail_at(1, printable(error.what()));
  }
}

}  // namespace

std::string ranks_file_text(const RankLayout& layout) {
  Json json = document("toporank-ranks", layout.nodes);
  json["ranks"] = columns_of(layout.bindings);
  return text_of(json);
}

RankLayout read_ranks_file(const TextFile& file) {
  return read_document(file, "toporank-ranks",
                       [](const Json& json) { return layout_of(json, "ranks"); });
}

std::string advice_file_text(const AdviceFile& advice) {
  Json json = document("toporank-advice", advice.advised.nodes);
  json["baseline"] = columns_of(advice.baseline.bindings);
  json["ranks"] = columns_of(advice.advised.bindings);
  if (advice.saving) json["saving"] = *advice.saving;
  json["launcher"] = advice.launcher;
  json["file_digest"] = fmt::format("{}", advice.file_digest);
  return text_of(json);
}

AdviceFile read_advice_file(const TextFile& file) {
  return read_document(file, "toporank-advice", [](const Json& json) {
    AdviceFile advice{layout_of(json, "baseline"), layout_of(json, "ranks")};
    if (advice.baseline.bindings.size() != advice.advised.bindings.size()) {
      fail(Fault::input, "the baseline and the advice differ in their number of ranks");
    }
    if (json.contains("saving")) advice.saving = json["saving"].get<double>();
    advice.launcher = json.value("launcher", "");
    advice.file_digest = parse_number<std::uint64_t>(json.value("file_digest", "")).value_or(0);
    return advice;
  });
}

std::string placement_file_text(const PlacementFile& placement) {
  Json json = document("toporank-placement", placement.layout.nodes);
  json["ranks"] = columns_of(placement.layout.bindings);
  json["new_rank"] = placement.new_rank;
  json["gain"] = placement.gain;
  json["reason"] = placement.reason;
  json["sketch"] = placement.sketch;
  json["tuned"] = placement.is_tuned;
  json["unlike_ranks"] = placement.is_held_by_classes;
  return text_of(json);
}

PlacementFile read_placement_file(const TextFile& file) {
  return read_document(file, "toporank-placement", [](const Json& json) {
    PlacementFile placement{layout_of(json, "ranks"),
                            {},
                            json.at("gain"),
                            json.at("reason"),
                            json.at("sketch"),
                            json.value("tuned", false),
                            json.value("unlike_ranks", false)};
    std::vector<char> taken(placement.layout.bindings.size());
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
