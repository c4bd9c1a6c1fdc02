#include "runs/learnt_command.hpp"

#include <fmt/format.h>

#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {

std::uint64_t command_digest(std::string_view program, std::string_view arguments) {
  return digest(arguments, digest(program));
}

/// A run has only rank 0's words, joined by blanks. If they give the key in the job's name, they
/// were split rightly, and all ranks had them.
std::string learnt_command(const RunHeader& header, std::string_view name) {
  const auto all = words(header.command, " ");
  if (all.empty()) return "";
  std::string line = shell_word(all.front());
  std::string arguments;
  for (size_t i = 1; i < all.size(); ++i) {
    line += " " + shell_word(all[i]);
    arguments.append(all[i]).push_back('\0');
  }
  const std::uint64_t each = command_digest(all.front(), arguments);
  std::uint64_t key = 0;
  for (int rank = 0; rank < header.ranks; ++rank) key = mix(key, each);
  return name.find(fmt::format("{:016x}", key)) == std::string_view::npos ? "" : line;
}

}  // namespace toporank
