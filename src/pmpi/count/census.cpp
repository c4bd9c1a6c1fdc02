#include "count/census.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "hardware/processes.hpp"
#include "io/job_protocol.h"
#include "model/collective_algorithms.hpp"
#include "model/random.hpp"
#include "runs/learnt_command.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::uint64_t command;
  std::uint64_t first_rank_on_node;
  std::uint64_t host;
};

std::string as_in_the_original(std::string text) {
  const char* copy = std::getenv(TOPORANK_COPY_VARIABLE);
  const char* original = std::getenv(TOPORANK_ORIGINAL_VARIABLE);
  if (!copy || !original || *copy == '\0') return text;
  for (size_t at = 0; (at = text.find(copy, at)) != std::string::npos; at += std::strlen(original))
    text.replace(at, std::strlen(copy), original);
  return text;
}

/// They are numbered as locate() numbers them.
std::vector<int> nodes_of(const std::vector<Entry>& ranks) {
  // Groups of one may only mean that this MPI was told not to use shared memory.
  bool shares_memory = false;
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    shares_memory |= ranks[rank].first_rank_on_node != rank;
  std::map<std::uint64_t, int> known;
  std::vector<int> nodes;
  for (const Entry& rank : ranks) {
    const std::uint64_t node = shares_memory ? rank.first_rank_on_node : rank.host;
    nodes.push_back(known.try_emplace(node, known.size()).first->second);
  }
  return nodes;
}

void identify_job(Census& census, const std::vector<Entry>& all, const Command& command,
                  const Options& options) {
  RunHeader& header = census.header;
  header.nodes = header.launch_nodes = nodes_of(all);
  header.command = command.program;
  // A recording is made to be handed on, and arguments may be secret.
  if (options.mode == Mode::record) return;
  header.command += " " + command.arguments;
  std::ranges::replace(header.command, '\0', ' ');
  std::uint64_t job = 0;
  for (const Entry& rank : all) job = mix(job, rank.command);
  // Absolute, since the program may change its directory.
  if (options.has_profile())
    census.folder.emplace(fs::absolute(options.profile).lexically_normal(),
                          fs::path(command.program).filename().string(), header.ranks, job);
}

}  // namespace

std::string name_of_this_mpi() {
  std::vector<char> version(MPI_MAX_LIBRARY_VERSION_STRING + 1);
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  return version.data();
}

Command Command::of_this_process() {
  std::string arguments = process_file(getpid(), "cmdline");
  arguments.erase(0, arguments.find('\0') + 1);
  return {as_in_the_original(process_link(getpid(), "exe")), as_in_the_original(arguments)};
}

std::uint64_t Command::digest() const { return command_digest(program, arguments); }

Census take_census(const Channel& world, const Command& command, const Options& options) {
  Census census{place_on_node(world),
                {world.size(), style_of_library(name_of_this_mpi()), std::time(nullptr)}};
  Entry own{command.digest(), static_cast<std::uint64_t>(census.place.first_rank), 0};
  std::vector<Entry> all;
  world.together(Phase::locate, [&] {
    require(!command.program.empty(), "/proc does not tell how the ranks were started");
    own.host = digest(own_identity().host);
    all.resize(world.is_root() ? world.size() : 0);
  });
  constexpr int size = sizeof own;
  complete(PMPI_Igather, &own, size, MPI_BYTE, all.data(), size, MPI_BYTE, 0, world.comm());
  try {
    if (world.is_root()) identify_job(census, all, command, options);
  } catch (const std::exception&) {
    // The other ranks have gone on, and the job runs as one without a profile.
  }
  return census;
}

}  // namespace toporank
