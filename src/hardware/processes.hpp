#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>

/// What /proc tells of a process. Each is empty, or zero, if the process is another user's, as a
/// scheduler's daemon is.
namespace toporank {

std::string process_file(pid_t process, std::string_view name);
std::string process_link(pid_t process, std::string_view name);
pid_t parent_of(pid_t process);

/// As the process got it, without what it has set since. Each value begins with its equals sign.
using Environment = std::map<std::string, std::string>;
Environment environment_of(pid_t process);

}  // namespace toporank
