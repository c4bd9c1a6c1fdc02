#include "cli/manual.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/options.hpp"

namespace toporank {
namespace {

/// One line of roff that shows `text` as it is.
std::string roff(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '\n': line += ' '; break;
      default: line += c;
    }
  }
  return line;
}

std::string entry(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n.B {}\n{}\n", roff(term), roff(text));
}

std::string command_section(const CommandHelp& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", command.name, roff(command.text));
  if (!command.example.empty()) text += fmt::format(".IP\n{}\n", roff(command.example));
  std::string options;
  for (const FlagHelp& flag : command.flags) {
    const bool is_in_table = std::ranges::any_of(option_table(), [&](const OptionSpec& spec) {
      return spec.flag() == flag.names && flag.text.starts_with(spec.help);
    });
    if (is_in_table) options += (options.empty() ? "" : ", ") + flag.names;
    if (!is_in_table) text += entry(flag.names + (flag.takes_value ? " VALUE" : ""), flag.text);
  }
  return options.empty()
             ? text
             : text + fmt::format(".PP\nIt also takes these OPTIONS: {}.\n", roff(options));
}

}  // namespace

std::string options_as_markdown() {
  std::string text =
      "| Info key | Variable | Flag | Default | Values | Meaning |\n|---|---|---|---|---|---|\n";
  for (const OptionSpec& spec : option_table()) {
    text += fmt::format("| `{}` | `{}` | `{}` | {} | {} | {} |\n", spec.info_key(), spec.variable(),
                        spec.flag(),
                        spec.default_value.empty() ? "none" : "`" + spec.default_value + "`",
                        spec.accepts, spec.help);
  }
  return text;
}

std::string man_page(const std::vector<CommandHelp>& commands, const std::string& version,
                     const std::string& exit_codes) {
  std::string page = fmt::format(R"(.\" Written by scripts/generate-docs.
.TH TOPORANK 1 "" "toporank {}" "User Commands"
.SH NAME
toporank \- place MPI ranks so that heavy talkers share a node and a socket
.SH SYNOPSIS
.B toporank
.I command
.RI [ flags ]
.RB [ \-\-
.IR "launch command" ]
.SH DESCRIPTION
toporank tells what a better order of an MPI job's ranks would save, and on request renumbers them.
.PP
.B run
watches any program and changes nothing. It keeps the job's traffic in a folder called the profile.
.B place
gives MPI_COMM_WORLD a better order for the nodes that the job has. That is for a job that is right in
any layout, which
.B verify \-\-place
tests. A job that would gain nothing, or has failed or was slower when placed, is left alone.
.PP
A topology constructor with reorder=1 is honoured only if the program is declared to choose its data
by its new rank, for example with \-\-guard off.
.B verify
tests whether it does.
.PP
.BR map ,
.BR score ,
.B inspect
and
.B check
are the advisor. They work outside MPI, on a graph file or on the output of
.BR record ,
and write a placement as a file for the launcher. An exchange is one round of all the messages in
that traffic.
.SH COMMANDS
)",
                                 version);
  for (const CommandHelp& command : commands) page += command_section(command);
  page += ".SH OPTIONS\nEach is a flag and an environment variable. The flag wins.\n";
  for (const OptionSpec& spec : option_table()) {
    page += entry(
        fmt::format("{}, {}", spec.flag(), spec.variable()),
        fmt::format(
            "{} Values: {}.{}", spec.help, spec.accepts,
            spec.default_value.empty() ? "" : fmt::format(" Default: {}.", spec.default_value)));
  }
  return page + ".SH FILES\n" +
         entry(".toporank",
               "What runs in this directory have learnt. It may be deleted at any time.") +
         fmt::format(".SH EXIT STATUS\n{}\n", roff(exit_codes));
}

}  // namespace toporank
