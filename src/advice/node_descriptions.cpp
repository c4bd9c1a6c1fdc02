#include "advice/node_descriptions.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "hardware/host_list.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

NodeHardware load_hardware(const std::string& source) {
  if (source == "this") return NodeHardware::of_this_host(false);
  const bool is_file = source == "-" || lower(source).ends_with(".xml") || exists(source);
  return is_file ? NodeHardware::from_xml(TextFile::read(source))
                 : NodeHardware::from_synthetic(source);
}

}  // namespace

NodeDescription NodeDescription::load(const std::string& value, int gpus) {
  // A synthetic string has equals signs only inside parentheses.
  const size_t mark = value.find_first_of("=(/");
  const bool has_hosts = mark != std::string::npos && value[mark] == '=' && !exists(value);
  NodeDescription description{
      has_hosts ? expand_host_list(value.substr(0, mark)) : std::vector<std::string>{},
      load_hardware(value.substr(has_hosts ? mark + 1 : 0))};
  if (description.hardware.gpu_count() == 0) description.hardware.assume_gpus(gpus);
  return description;
}

std::vector<int> match_descriptions(const std::vector<NodeDescription>& descriptions,
                                    const std::vector<Host>& hosts) {
  std::map<std::string_view, int> named;
  std::map<std::string_view, int> exported_on;
  std::vector<int> unnamed;
  for (int i = 0; i < std::ssize(descriptions); ++i) {
    for (const std::string& host : descriptions[i].hosts) {
      if (!named.try_emplace(short_name(host), i).second)
        fail(Fault::usage, "--node describes host {} twice", excerpt(host));
    }
    if (!descriptions[i].hosts.empty()) continue;
    unnamed.push_back(i);
    if (const std::string& host = descriptions[i].hardware.parts().host; !host.empty())
      exported_on.emplace(short_name(host), i);
  }
  std::vector<int> matches(hosts.size());
  std::vector<size_t> others;
  for (size_t host = 0; host < hosts.size(); ++host) {
    const auto entry = named.find(short_name(hosts[host].name));
    if (entry == named.end()) others.push_back(host);
    if (entry != named.end()) matches[host] = entry->second;
  }
  const bool by_export = std::all_of(others.begin(), others.end(), [&](size_t host) {
    return exported_on.contains(short_name(hosts[host].name));
  });
  if (!by_export && unnamed.size() != 1 && unnamed.size() != others.size()) {
    fail(Fault::usage,
         "which --node is for host {}? Name the hosts of each, as in --node 'n[1-4]=big.xml'",
         excerpt(hosts[others.front()].name));
  }
  for (size_t i = 0; i < others.size(); ++i) {
    matches[others[i]] = by_export ? exported_on[short_name(hosts[others[i]].name)]
                                   : unnamed[std::min(i, unnamed.size() - 1)];
  }
  return matches;
}

}  // namespace toporank
