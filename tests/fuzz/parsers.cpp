#include "parsers.hpp"

#include "formats/graph_file.hpp"
#include "formats/layout_file.hpp"
#include "formats/slots.hpp"
#include "hardware/host_files.hpp"
#include "hardware/switch_files.hpp"
#include "hardware/switches.hpp"
#include "launchers/launchers.hpp"
#include "model/options.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/run_file.hpp"
#include "runs/stored_run.hpp"

namespace toporank {
namespace {

using Text = const std::string&;

void table(Text text) {
  for (const TableKind kind : {TableKind::either, TableKind::edges, TableKind::dense_reversed}) {
    try {
      read_table({"f", text}, kind);
    } catch (const Error&) {
      continue;
    }
  }
}

void layout(Text text) {
  if (text.find("advice") != std::string::npos) {
    read_advice_file({"f", text});
  } else if (text.find("placement") != std::string::npos) {
    read_placement_file({"f", text});
  } else {
    read_ranks_file({"f", text});
  }
}

void run(Text text) {
  const RunRecord record = read_run_file({"f", text});
  if (record.header.ranks > 256) return;
  traffic_of(record);
  total_bytes(record);
}

void placement(Text text) {
  const TextFile file("f", text);
  if (const Launcher* launcher = launcher_of(file)) launcher->read(file, 4);
}

void snapshot(Text text) {
  if (!read_slot(text, 4)) fail(Fault::input, "f:1: it is no whole snapshot");
}

/// NAME=VALUE lines, as variables of the job and of toporank.
void variables(Text text) {
  std::vector<std::string> entries;
  std::map<std::string, std::string> values;
  for (const std::string_view line : words(text, "\n")) {
    entries.emplace_back(line);
    values[std::string(line.substr(0, line.find('=')))] = line.substr(line.find('=') + 1);
  }
  std::vector<const char*> environment;
  for (Text entry : entries) environment.push_back(entry.c_str());
  environment.push_back(nullptr);
  Options options = default_options();
  apply_environment(options, environment.data(), [](const OptionSpec&) { return false; });
  hosts_of_job([&](Text name) {
    return values.contains(name) && !name.ends_with("FILE") ? values[name].c_str() : nullptr;
  });
  if (values.contains("machine")) parse_shape(values["machine"]);
  const std::vector<NodeIdentity> nodes{{values["a"], "", values["a"]},
                                        {values["b"], "", values["b"]}};
  switches_above(nodes, "");
  switches_above(nodes, "xname");
}

}  // namespace

const std::map<std::string, std::function<void(Text)>>& parsers() {
  static const std::map<std::string, std::function<void(Text)>> all{
      {"matrix_market",
       [](Text text) {
         read_matrix_market({"f", text});
       }},
      {"metis",
       [](Text text) {
         read_metis({"f", text});
       }},
      {"scotch",
       [](Text text) {
         read_scotch({"f", text});
       }},
      {"table", table},
      {"monitoring",
       [](Text text) {
         read_monitoring({{"f", text}});
       }},
      {"slots",
       [](Text text) {
         read_slots({"f", text}, 3, 4);
       }},
      {"layout", layout},
      {"run", run},
      {"placement", placement},
      {"npy", [](Text text) { read_npy("f", text, TableKind::either); }},
      {"snapshot", snapshot},
      {"host_file",
       [](Text text) {
         read_host_file({"f", text});
       }},
      {"topology_conf",
       [](Text text) {
         read_topology_conf({"f", text});
       }},
      {"topology_yaml",
       [](Text text) {
         read_topology_yaml({"f", text}, "");
       }},
      {"variables", variables},
  };
  return all;
}

}  // namespace toporank
