#pragma once

#include <functional>
#include <map>
#include <string>

namespace toporank {

/// Each parser by the name of its folder in inputs/. Any text may throw Error, and nothing else.
const std::map<std::string, std::function<void(const std::string&)>>& parsers();

}  // namespace toporank
