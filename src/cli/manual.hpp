#pragma once

#include <string>
#include <vector>

/// The reference pages, made from the command line and the table of options.
namespace toporank {

struct FlagHelp {
  std::string names;
  bool takes_value;
  std::string text;
};

struct CommandHelp {
  std::string name;
  std::string text;
  std::string example;
  std::vector<FlagHelp> flags;
};

std::string options_as_markdown();
std::string man_page(const std::vector<CommandHelp>& commands, const std::string& version,
                     const std::string& exit_codes);

}  // namespace toporank
