#pragma once

#include <string>
#include <vector>

#include "hardware/host_files.hpp"
#include "hardware/node_hardware.hpp"

namespace toporank {

/// One value of --node: "this", an XML file or a synthetic string, with "HOSTS=" before it or not.
struct NodeDescription {
  std::vector<std::string> hosts;
  NodeHardware hardware;

  /// `gpus` is how many there are to be if the description has none.
  static NodeDescription load(const std::string& value, int gpus);
};

/// The description of each host. Where several name no hosts, each is for the host on which it was
/// exported, or else they follow the order of the hosts.
std::vector<int> match_descriptions(const std::vector<NodeDescription>& descriptions,
                                    const std::vector<Host>& hosts);

}  // namespace toporank
