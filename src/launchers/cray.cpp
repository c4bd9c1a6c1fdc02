// Cray MPICH's MPICH_RANK_ORDER, under srun or PALS. It is the inverse of the other files: the
// position is the slot, and the value is the rank.
#include <algorithm>

#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {
namespace {

/// The file and the start of the command, and each node's ranks as a block.
std::pair<LaunchFiles, std::vector<NodeBlock>> rank_order(const LaunchRequest& request) {
  const std::vector<int> ranks = ranks_in_slot_order(request);
  std::vector<int> nodes = nodes_of(request.layout);
  std::sort(nodes.begin(), nodes.end());
  std::string text;
  for (size_t i = 0; i < ranks.size(); ++i)
    text += fmt::format("{}{}", ranks[i],
                        i + 1 == ranks.size() || nodes[i] != nodes[i + 1] ? '\n' : ',');
  LaunchFiles launch{
      {{request.path, text}},
      "MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=" + path_word(request.path)};
  if (request.layout.bindings.front().gpus.empty()) {
    launch.caveat =
        "This file only moves ranks between the slots that the launcher fills. Keep your binding "
        "flags: the figures assume that slots follow each other socket by socket.";
  }
  return {std::move(launch), runs_of(nodes)};
}

/// All have one count, but for a last node that may have fewer.
bool are_filled_in_turn(const std::vector<NodeBlock>& nodes) {
  const auto is_full = [&](const NodeBlock& node) { return node.each == nodes.front().each; };
  return std::all_of(nodes.begin(), nodes.end() - 1, is_full) &&
         nodes.back().each <= nodes.front().each;
}

bool are_dealt_evenly(const std::vector<NodeBlock>& nodes) {
  const auto has_more = [](const NodeBlock& a, const NodeBlock& b) { return a.each > b.each; };
  return std::is_sorted(nodes.begin(), nodes.end(), has_more) &&
         nodes.front().each - nodes.back().each <= 1;
}

}  // namespace

LaunchFiles write_cray(const LaunchRequest& request) {
  auto [launch, nodes] = rank_order(request);
  const size_t ranks = request.slot_of_rank.size();
  if (are_filled_in_turn(nodes) || are_dealt_evenly(nodes)) {
    launch.command +=
        fmt::format(" srun -N {} -n {} --ntasks-per-node={} --distribution=block:block{}",
                    nodes.size(), ranks, nodes.front().each,
                    nodes.front().each == nodes.back().each ? ""
                    : are_dealt_evenly(nodes)               ? ",NoPack"
                                                            : ",Pack");
  } else {
    // Only a list of hosts can give each its own count. This one keeps them in blocks.
    check_host_names(request.layout.nodes);
    std::string hosts;
    for (const NodeBlock& node : nodes)
      hosts += fmt::format("{}*{}\n", request.layout.nodes[node.first].host, node.each);
    launch.files.push_back({request.path + ".hosts", hosts});
    launch.command += fmt::format(" SLURM_HOSTFILE={} srun -n {} --distribution=arbitrary",
                                  path_word(launch.files.back().path), ranks);
  }
  if (!request.layout.bindings.front().gpus.empty())
    add_local_binding_wrapper(launch, request, "SLURM_LOCALID", "--cpu-bind=none");
  return launch;
}

LaunchFiles write_pals(const LaunchRequest& request) {
  auto [launch, nodes] = rank_order(request);
  if (!are_filled_in_turn(nodes)) {
    fail(Fault::usage, "PALS gives each node but the last as many ranks; give --ranks-per-node");
  }
  launch.command +=
      fmt::format(" mpiexec -n {} --ppn {}", request.slot_of_rank.size(), nodes.front().each);
  if (!request.layout.bindings.front().gpus.empty())
    add_local_binding_wrapper(launch, request, "PALS_LOCAL_RANKID", "--cpu-bind none");
  return launch;
}

GivenPlacement read_rank_order(const TextFile& file, int ranks) {
  GivenPlacement places(ranks);
  int position = 0;
  Lines lines(file);
  while (lines.next_content('#')) {
    if (position == 0 && lines.text().find_first_of("0123456789") != 0) continue;  // A title.
    for (const std::string_view range :
         words(lines.text().substr(0, lines.text().find('#')), ",; \t")) {
      const size_t dash = range.find('-', 1);
      const auto first = lines.integer(range.substr(0, dash), "rank", 0, ranks - 1);
      const auto last = dash == std::string_view::npos
                            ? first
                            : lines.integer(range.substr(dash + 1), "rank", first, ranks - 1);
      for (auto rank = first; rank <= last; ++rank) {
        if (places[rank].position) lines.fail("rank {} is listed twice", rank);
        places[rank] = {.line = lines.number(), .position = position++};
      }
    }
  }
  if (position < ranks) lines.fail("the file is cut short after {} of {} ranks", position, ranks);
  return places;
}

}  // namespace toporank
