#include "hardware/processes.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "model/text.hpp"

namespace toporank {

std::string process_file(pid_t process, std::string_view name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
  return text.str();
}

std::string process_link(pid_t process, std::string_view name) {
  std::error_code closed;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/{}", process, name), closed);
}

pid_t parent_of(pid_t process) {
  const std::string status = process_file(process, "status");
  std::string_view rest = status;
  rest.remove_prefix(std::min(rest.find("\nPPid:"), rest.size()));
  take_word(rest);
  return parse_number<pid_t>(take_word(rest)).value_or(0);
}

Environment environment_of(pid_t process) {
  Environment environment;
  const std::string entries = process_file(process, "environ");
  for (const std::string_view entry : words(entries, std::string_view("\0", 1))) {
    const size_t equals = std::min(entry.find('='), entry.size());
    environment.emplace(entry.substr(0, equals), entry.substr(equals));
  }
  return environment;
}

}  // namespace toporank
