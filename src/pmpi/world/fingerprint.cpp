#include "pmpi/world/fingerprint.hpp"

#include <algorithm>
#include <map>

#include "hardware/own_cpus.hpp"
#include "model/random.hpp"
#include "runtime/locate.hpp"

namespace toporank {

std::vector<Variable> telling_variables(const StartConditions& start,
                                        const NameFilter& not_from_hosts) {
  std::vector<Variable> telling = start.variables;
  std::erase_if(telling,
                [&](const Variable& variable) { return !not_from_hosts.contains(variable.name); });
  return telling;
}

Start start_of(const StartConditions& start, std::span<const Variable> telling,
               std::span<const Variable> of_host) {
  int* application = nullptr;
  int found = 0;
  int has_world = 0;
  PMPI_Initialized(&has_world);
  if (has_world) check(PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found));
  Start result{.command = digest(start.arguments, digest(start.program)),
               .directory = start.directory,
               .streams = start.streams,
               .cpu_count = static_cast<int>(own_cpus().size()),
               .application = found ? *application : 0};
  for (const Variable& variable : telling)
    result.environment += digest(variable.name, variable.value);
  for (const Variable& variable : of_host)
    result.host_environment += digest(variable.name, variable.value);
  return result;
}

std::uint64_t place_digest(int first_rank_on_node, int ranks_on_node, const std::string& switches) {
  const NodeIdentity node = own_identity();
  std::uint64_t place = mix(hardware_digest(), first_rank_on_node);
  for (const int cpu : own_cpus()) place = mix(place, cpu);
  // Where MPI reports no shared memory, only the names tell which ranks share a host.
  if (!switches.empty() || ranks_on_node == 1) place = digest(node.host, place);
  return digest(node.switch_address.substr(0, node.switch_address.rfind('.')), place);
}

std::uint64_t digest_of_difference(const Start& a, const Start& b) {
  // The environments are sums over their variables, so those that are equal cancel.
  std::uint64_t result =
      mix(a.environment - b.environment, a.host_environment - b.host_environment);
  for (const bool differs :
       {a.command != b.command, a.application != b.application, a.directory != b.directory,
        a.streams != b.streams, a.cpu_count != b.cpu_count})
    result = mix(result, differs);
  return result | 1;
}

std::string difference_between(const Start& a, std::span<const Variable> a_variables,
                               const Start& b, std::span<const Variable> b_variables) {
  if (a.command != b.command) return "their program or arguments";
  if (a.application != b.application) return "their section of the launch command";
  if (a.directory != b.directory) return "their directory";
  if (a.streams != b.streams) return "their standard input, output or other open files";
  if (a.cpu_count != b.cpu_count) return "their number of cores";
  std::map<std::string, std::uint64_t> differences;
  for (const auto variables : {a_variables, b_variables}) {
    for (const Variable& variable : variables) differences[variable.name] ^= variable.value;
  }
  std::erase_if(differences, [](const auto& entry) { return entry.second == 0; });
  return fmt::format("the variable {}; if that does not matter, set TOPORANK_ALLOW=environment",
                     differences.empty() ? "?" : differences.begin()->first);
}

}  // namespace toporank
