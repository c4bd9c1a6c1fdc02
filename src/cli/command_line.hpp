#pragma once

#include <CLI/CLI.hpp>

#include <map>
#include <memory>

#include "cli/commands.hpp"

namespace toporank {

/// What the flags of all commands share. A command runs while the line is parsed.
struct CommandLine {
  CLI::App app{"Places MPI ranks so that heavy talkers share a node and a socket.", "toporank"};
  std::vector<std::string> launch;  ///< What follows --, which is another program's command line.
  std::map<const OptionSpec*, std::string> given;  ///< The options that were given as flags.
  std::vector<std::shared_ptr<void>> values;       ///< What the other flags are parsed into.
  int exit_code = exit_ok;

  /// The flag of an option, whose help names `initial` as the default.
  CLI::Option* add_option(CLI::App* command, const OptionSpec& spec, const std::string& initial);
  void add_options(CLI::App* command, std::initializer_list<const char*> names);

  /// From the flags and the variables. For a launch, the drop-in warns of unknown variables itself.
  Options options(bool warns) const;
};

/// `run`, `place`, `record`, `verify` and `tune`.
void add_launch_commands(CommandLine& line);

/// `status`, `map`, `score`, `inspect` and `check`.
void add_advisor_commands(CommandLine& line);

}  // namespace toporank
