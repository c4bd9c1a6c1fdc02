#include "hardware/switch_files.hpp"

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "hardware/fabric.hpp"
#include "hardware/lattice.hpp"
#include "hardware/yaml.hpp"
#include "model/text.hpp"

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

/// Takes values out of a topology.yaml, and fails at the line of one that has the wrong shape.
class YamlFields {
 public:
  explicit YamlFields(const TextFile& file) : file_(file) {}

  /// Null if the key is absent.
  const YamlNode* find(const YamlNode& map, const char* key) const {
    if (map.kind == Kind::scalar) refuse(map, "keys and values");
    return map.find(key);
  }

  /// A list is joined with commas.
  std::string text(const YamlNode& map, const char* key) const {
    const YamlNode* value = find(map, key);
    if (!value) return "";
    if (value->kind != Kind::sequence) return word(*value);
    std::vector<std::string> pieces;
    for (const YamlNode* item : value->children) pieces.push_back(word(*item));
    return join(pieces, ",");
  }

  bool is_true(const YamlNode& map, const char* key) const {
    const YamlNode* value = find(map, key);
    const std::string text = value ? lower(value->text) : "";
    return text == "true" || text == "yes" || text == "y" || text == "on";
  }

  std::vector<const YamlNode*> list(const YamlNode& map, const char* key) const {
    const YamlNode* value = find(map, key);
    if (!value || value->kind == Kind::null) return {};
    if (value->kind != Kind::sequence) refuse(*value, "a list");
    return value->children;
  }

  std::vector<int> integers(const YamlNode& map, const char* key) const {
    std::vector<int> numbers;
    for (const YamlNode* item : list(map, key)) {
      char* end = nullptr;
      const auto number = std::strtoll(item->text.c_str(), &end, 0);
      if (item->text.empty() || *end != '\0' || number < INT_MIN || number > INT_MAX) {
        refuse(*item, "a whole number");
      }
      numbers.push_back(static_cast<int>(number));
    }
    return numbers;
  }

  /// The x, y and z under a key; zeros if it is absent.
  Lattice::Point point(const YamlNode& map, const char* key) const {
    Lattice::Point result{};
    const YamlNode* value = find(map, key);
    for (size_t axis = 0; value && axis < result.size(); ++axis) {
      result[axis] = parse_number<int>(text(*value, std::array{"x", "y", "z"}[axis])).value_or(-1);
      if (result[axis] < 0 || result[axis] > Lattice::longest_side) refuse(*value, "x, y and z");
    }
    return result;
  }

 private:
  using Kind = YamlNode::Kind;

  const std::string& word(const YamlNode& node) const {
    if (node.kind == Kind::sequence || node.kind == Kind::map) refuse(node, "a name");
    return node.text;
  }

  [[noreturn]] void refuse(const YamlNode& node, const char* wanted) const {
    file_.fail_at(node.line, fmt::format("not a valid topology.yaml: expected {}", wanted));
  }

  const TextFile& file_;
};

const YamlNode& choose_topology(const TextFile& file, const YamlNode& all,
                                const std::string& name) {
  if (all.kind != YamlNode::Kind::sequence || all.children.empty()) {
    file.fail_at(1, "this is not a list of topologies");
  }
  const YamlFields fields(file);
  std::vector<std::string> names;
  for (const YamlNode* topology : all.children) {
    names.push_back(printable(fields.text(*topology, "topology")));
    if (name.empty() ? fields.is_true(*topology, "cluster_default") || all.children.size() == 1
                     : names.back() == name) {
      return *topology;
    }
  }
  file.fail_at(1, fmt::format("no topology is {}; add #NAME to the file's name, one of {}",
                              name.empty() ? "the cluster_default" : "called " + excerpt(name),
                              join(names, ", ")));
}

SwitchTable lattice_of(const TextFile& file, const YamlNode& topology) {
  const YamlFields fields(file);
  Lattice lattice;
  if (const YamlNode* rings = fields.find(topology, "ring")) {
    for (const YamlNode* ring : fields.list(*rings, "rings")) {
      const std::string name = fields.text(*ring, "ring");
      const std::string hosts = fields.text(*ring, "nodes");
      file.locate(ring->line, [&] { lattice.add_ring(name, hosts); });
    }
  } else {
    for (const YamlNode* torus : fields.list(*fields.find(topology, "torus3d"), "toruses")) {
      const std::string name = fields.text(*torus, "name");
      std::vector<const YamlNode*> boxes = fields.list(*torus, "regions");
      boxes.push_back(torus);
      for (const YamlNode* box : boxes) {
        const Lattice::Point corner = fields.point(*box, "anchor");
        const Lattice::Point sides = fields.point(*box, "dims");
        const std::string hosts = fields.text(*box, "nodes");
        file.locate(box->line, [&] { lattice.add_box(name, corner, sides, hosts); });
      }
    }
  }
  if (lattice.is_empty()) file.fail_at(topology.line, "the topology has no hosts");
  return lattice.table(file.name());
}

}  // namespace

SwitchTable read_topology_conf(const TextFile& file) {
  Fabric fabric(file);
  Lattice lattice;
  std::vector<int> block_sizes;
  bool has_bare_blocks = false;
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
      fabric.add_switch(line, settings["switchname"], settings["switches"], settings["nodes"]);
    } else if (settings.contains("blockname")) {
      fabric.add_switch(line, settings["blockname"], "", settings["nodes"]);
      // scontrol gives each block an index, and lists the larger blocks itself.
      has_bare_blocks = !settings.contains("blockindex");
    } else if (settings.contains("ringname")) {
      lines.locate([&] { lattice.add_ring(settings["ringname"], settings["nodes"]); });
    } else if (settings.contains("torusname")) {
      if (!settings.contains("dims")) continue;  // It lists a shape of job.
      Lattice::Point sides{1, 1, 1};
      const auto given = split(settings["dims"], 'x');
      for (size_t axis = 0; axis < std::min(given.size(), sides.size()); ++axis)
        sides[axis] =
            static_cast<int>(lines.integer(given[axis], "side", 1, Lattice::longest_side));
      lines.locate([&] { lattice.add_box(settings["torusname"], {}, sides, settings["nodes"]); });
    } else if (settings.contains("aggregatedblock")) {
      const std::string& blocks = settings["aggregatedblock"];
      fabric.add_switch(line, fmt::format("aggregate {}", line), blocks, "");
    } else if (settings.contains("blocksizes")) {
      sizes_line = line;
      for (const auto size : split(settings["blocksizes"], ',')) {
        block_sizes.push_back(static_cast<int>(lines.integer(size, "block size", 1, 1 << 30)));
      }
    } else if (!settings.empty()) {
      lines.fail("{} is not a SwitchName, BlockName, BlockSizes, RingName or TorusName line",
                 excerpt(text));
    }
  }
  if (!lattice.is_empty()) return lattice.table(file.name());
  if (has_bare_blocks || !block_sizes.empty()) fabric.join_blocks(sizes_line, block_sizes);
  return fabric.table();
}

SwitchTable read_topology_yaml(const TextFile& file, const std::string& name) {
  const YamlDocument document(file);
  const YamlNode& topology = choose_topology(file, document.root(), name);
  const YamlFields fields(file);
  Fabric fabric(file);
  if (const YamlNode* tree = fields.find(topology, "tree")) {
    for (const YamlNode* entry : fields.list(*tree, "switches")) {
      fabric.add_switch(entry->line, fields.text(*entry, "switch"), fields.text(*entry, "children"),
                        fields.text(*entry, "nodes"));
    }
  } else if (const YamlNode* block = fields.find(topology, "block")) {
    for (const YamlNode* entry : fields.list(*block, "blocks")) {
      fabric.add_switch(entry->line, fields.text(*entry, "block"), "",
                        fields.text(*entry, "nodes"));
    }
    const YamlNode* sizes = fields.find(*block, "block_sizes");
    fabric.join_blocks(sizes ? sizes->line : block->line, fields.integers(*block, "block_sizes"));
  } else if (fields.find(topology, "ring") || fields.find(topology, "torus3d")) {
    return lattice_of(file, topology);
  } else if (fields.find(topology, "flat")) {
    return {file.name(), 0, {}, {}};
  } else {
    file.fail_at(topology.line, "the topology is none of tree, block, ring, torus3d and flat");
  }
  return fabric.table();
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
