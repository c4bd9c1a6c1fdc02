#include "hardware/switch_files.hpp"

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <map>

#include "core/text.hpp"
#include "hardware/fabric.hpp"

namespace toporank {
namespace {

/// Reads one statement: without comments, and with continued lines joined.
std::string statement_at(Lines& lines) {
  std::string text;
  while (true) {
    text += trim(lines.text().substr(0, lines.text().find('#')));
    if (!text.ends_with('\\')) return text;
    text.pop_back();
    if (!text.ends_with(',')) text += ' ';
    if (!lines.next()) lines.fail("the file ends in a continued line");
  }
}

std::map<std::string, std::string> settings_of(std::string_view text, const Lines& lines) {
  std::map<std::string, std::string> settings;
  while (!(text = trim(text)).empty()) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) lines.fail("{} is not KEY=VALUE", excerpt(text));
    const std::string key = lower(trim(text.substr(0, equals)));
    text.remove_prefix(equals + 1);
    std::string_view ahead = text;
    std::string value(take_word(ahead));
    if (value.find('=') != std::string::npos) {
      value.clear();  // That word is the next setting, and this one is empty.
    } else {
      text = ahead;
    }
    std::erase(value, '"');
    settings[key] = value == "(null)" ? "" : value;
  }
  return settings;
}

std::string scalar(const YAML::Node& map, const char* key) {
  const YAML::Node value = map[key];
  if (!value || value.IsNull()) return "";
  if (!value.IsSequence()) return value.as<std::string>();
  return join(value.as<std::vector<std::string>>(), ",");
}

std::int64_t line_of(const YAML::Node& node) { return node.Mark().line + 1; }

YAML::Node choose_topology(const TextFile& file, const YAML::Node& all, const std::string& name) {
  if (!all.IsSequence() || all.size() == 0) file.fail_at(1, "this is not a list of topologies");
  std::vector<std::string> names;
  for (const YAML::Node& topology : all) {
    names.push_back(printable(scalar(topology, "topology")));
    if (name.empty() ? topology["cluster_default"].as<bool>(false) || all.size() == 1
                     : names.back() == name) {
      return topology;
    }
  }
  file.fail_at(1, fmt::format("no topology is {}; add #NAME to the file's name, one of {}",
                              name.empty() ? "the cluster_default" : "called " + excerpt(name),
                              join(names, ", ")));
}

}  // namespace

SwitchTable read_topology_conf(const TextFile& file) {
  Fabric fabric(file);
  std::vector<int> block_sizes;
  std::int64_t sizes_line = 0;
  bool started = false;
  Lines lines(file);
  while (lines.next_content('#')) {
    const std::int64_t line = lines.number();
    const std::string text = statement_at(lines);
    if (lower(text).starts_with("include ")) lines.fail("paste the included file in its place");
    if (!started && text.find('=') == std::string::npos) continue;  // A title or a shell prompt.
    started = true;
    auto settings = settings_of(text, lines);
    if (settings.contains("switchname")) {
      if (!settings.contains("switches") && !settings.contains("nodes") &&
          !settings.contains("level")) {
        lines.fail("the switch has neither Nodes= nor Switches=");
      }
      fabric.add_switch(line, settings["switchname"], settings["switches"], settings["nodes"]);
    } else if (settings.contains("blockname")) {
      fabric.add_switch(line, settings["blockname"], "", settings["nodes"]);
    } else if (settings.contains("aggregatedblock")) {
      const std::string& blocks = settings["aggregatedblock"];
      fabric.add_switch(line, fmt::format("aggregate {}", line), blocks, "");
    } else if (settings.contains("blocksizes")) {
      sizes_line = line;
      for (const auto size : split(settings["blocksizes"], ',')) {
        block_sizes.push_back(static_cast<int>(lines.integer(size, "block size", 1, 1 << 30)));
      }
    } else if (!settings.empty()) {
      lines.fail("{} is not a SwitchName, BlockName or BlockSizes line", excerpt(text));
    }
  }
  fabric.join_blocks(sizes_line, block_sizes);
  return fabric.table();
}

SwitchTable read_topology_yaml(const TextFile& file, const std::string& name) try {
  const YAML::Node topology = choose_topology(file, YAML::Load(file.text()), name);
  Fabric fabric(file);
  if (const YAML::Node tree = topology["tree"]) {
    for (const YAML::Node& entry : tree["switches"]) {
      if (!entry["children"] && !entry["nodes"]) {
        file.fail_at(line_of(entry), "the switch has neither nodes nor children");
      }
      fabric.add_switch(line_of(entry), scalar(entry, "switch"), scalar(entry, "children"),
                        scalar(entry, "nodes"));
    }
  } else if (const YAML::Node block = topology["block"]) {
    for (const YAML::Node& entry : block["blocks"]) {
      fabric.add_switch(line_of(entry), scalar(entry, "block"), "", scalar(entry, "nodes"));
    }
    if (const YAML::Node sizes = block["block_sizes"]) {
      fabric.join_blocks(line_of(sizes), sizes.as<std::vector<int>>());
    }
  } else if (topology["flat"]) {
    return {file.name(), 0, {}, {}};
  } else {
    file.fail_at(line_of(topology), "only tree, block and flat topologies are supported");
  }
  return fabric.table();
} catch (const YAML::Exception& error) {
  file.fail_at(error.mark.line + 1, "not a valid topology.yaml: " + printable(error.msg));
}

SwitchTable read_switches(const std::string& source) {
  std::error_code ignored;
  const size_t hash =
      std::filesystem::exists(source, ignored) ? std::string::npos : source.rfind('#');
  const std::string path = source.substr(0, hash);
  const std::string name = hash == std::string::npos ? "" : source.substr(hash + 1);
  const TextFile file = TextFile::read(path);
  const bool yaml =
      lower(path).ends_with(".yaml") || lower(path).ends_with(".yml") || !name.empty();
  return yaml ? read_topology_yaml(file, name) : read_topology_conf(file);
}

}  // namespace toporank
