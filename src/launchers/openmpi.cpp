#include <algorithm>
#include <map>

#include "hardware/host_list.hpp"
#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {
namespace {

/// Open MPI 4 takes "localhost" in a host file for another host than its own.
RankLayout with_real_names(RankLayout layout) {
  for (NodeIdentity& node : layout.nodes) {
    if (node.host == "localhost" || node.host == "127.0.0.1") node.host = own_host_name();
  }
  check_host_names(layout.nodes);
  return layout;
}

enum class CoreUse { exclusive, shared, beyond_a_rankfile };

/// A rankfile always binds, and only to whole cores, which it counts without the reserved ones.
CoreUse core_use(const LaunchRequest& request) {
  const RankLayout& layout = request.layout;
  std::vector<std::map<int, const Binding*>> user_of(layout.nodes.size());
  CoreUse use = CoreUse::exclusive;
  for (const Binding& binding : layout.bindings) {
    if (binding.cpus.empty() || !binding.gpus.empty()) return CoreUse::beyond_a_rankfile;
    for (const int core : binding.cores) {
      const auto [entry, is_new] = user_of[binding.location.node].try_emplace(core, &binding);
      if (entry->second->cpus != binding.cpus) return CoreUse::beyond_a_rankfile;
      if (!is_new) use = CoreUse::shared;
    }
  }
  for (size_t node = 0; node < user_of.size(); ++node) {
    const auto& used = user_of[node];
    const bool has_gaps = !used.empty() && used.rbegin()->first >= std::ssize(used);
    if (has_gaps && !layout.nodes[node].reserved_cores) return CoreUse::beyond_a_rankfile;
  }
  return use;
}

std::vector<int> counted_without(const std::vector<int>& reserved, std::vector<int> cores) {
  for (int& core : cores)
    core -= static_cast<int>(std::lower_bound(reserved.begin(), reserved.end(), core) -
                             reserved.begin());
  return cores;
}

/// "4-7", or "1:0-2" for cores of a socket. Of several sockets, the first tells enough.
void read_slot(std::string_view text, GivenPlace& place) {
  text = text.substr(0, text.find(';'));
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::vector<int> sockets = parse_ranges(text.substr(0, colon));
    if (!sockets.empty()) place.socket = sockets.front();
    text = split(text.substr(colon + 1), ':').front();
    text = text.substr(0, text.find(','));
  }
  if (text != "*") place.cores = parse_ranges(text);
}

}  // namespace

LaunchFiles write_openmpi(const LaunchRequest& request) {
  const RankLayout layout = with_real_names(request.layout);
  const std::string start =
      fmt::format("mpirun -n {} --hostfile {}", layout.bindings.size(), path_word(request.path));
  const CoreUse use = core_use(request);
  if (use == CoreUse::beyond_a_rankfile) {
    LaunchFiles launch{{{request.path, host_on_each_line(layout)}},
                       start + " --map-by seq --bind-to none"};
    add_binding_wrapper(launch, request, "OMPI_COMM_WORLD_RANK", "");
    return launch;
  }
  constexpr size_t longest_entry = 63;  // Open MPI keeps "host slot=list" in 64 bytes.
  if (request.path.find_first_of(":,") != std::string::npos) {
    fail(Fault::usage, "Open MPI 5 cannot take a rankfile whose name has a colon or a comma");
  }
  std::string text;
  for (size_t rank = 0; rank < layout.bindings.size(); ++rank) {
    const Binding& binding = layout.bindings[rank];
    const NodeIdentity& node = layout.nodes[binding.location.node];
    const std::string entry =
        fmt::format("{} slot={}", node.host,
                    as_ranges(counted_without(node.reserved_cores.value_or(std::vector<int>{}),
                                              binding.cores)));
    if (entry.size() > longest_entry) {
      fail(Fault::input, "{} is too long for Open MPI's rankfile; use short host names",
           excerpt(entry));
    }
    text += fmt::format("rank {}={}\n", rank, entry);
  }
  return {{{request.path, text}},
          fmt::format("{} --rankfile {}{}", start, path_word(request.path),
                      use == CoreUse::shared ? " --bind-to core:overload-allowed" : "")};
}

GivenPlacement read_rankfile(const TextFile& file, int ranks) {
  GivenPlacement places(ranks);
  int listed = 0;
  Lines lines(file);
  while (lines.next_content('#')) {
    const auto fields = words(lines.text().substr(0, lines.text().find('#')), " \t=");
    const bool is_entry = fields.size() > 2 && lower(fields[0]) == "rank" &&
                          lines.text().find('=') != std::string_view::npos;
    if (!is_entry && listed == 0) continue;  // A title.
    if (!is_entry ||
        (fields.size() > 3 && (fields.size() != 5 || !lower(fields[3]).starts_with("slot"))))
      lines.fail("{} is not 'rank N=HOST slot=CORES'", excerpt(lines.text()));
    GivenPlace& place = places[lines.integer(fields[1], "rank", 0, ranks - 1)];
    if (!place.host.empty()) lines.fail("rank {} is on line {} too", fields[1], place.line);
    place = {lines.number(), std::string(fields[2])};
    if (fields.size() > 3) lines.locate([&] { read_slot(fields[4], place); });
    ++listed;
  }
  if (listed < ranks) lines.fail("the file is cut short after {} of {} ranks", listed, ranks);
  return places;
}

}  // namespace toporank
