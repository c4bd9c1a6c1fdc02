// The command line: flags in, one command run, errors out as one line and an exit code.
#include <malloc.h>
#include <unistd.h>

#include "cli/command_line.hpp"
#include "cli/manual.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr const char* examples = R"(Examples:
  toporank run -- mpiexec -n 64 ./app
  toporank verify --place -- mpiexec -n 64 ./app
  toporank place -- mpiexec -n 64 ./app
  toporank map --grid 16x16x16 --machine 64x2x32
  toporank map --graph traffic.mtx --hosts 'n[01-64]' --node node.xml --format slurm
  toporank record -- mpiexec -n 64 ./app && toporank map toporank-recording --format openmpi

)";

constexpr const char* exit_codes =
    "Exit codes: 1 verify, tune or check found a difference, 2 bad usage, 3 bad input, 4 past a\n"
    "limit, 5 cannot write, 6 verify was inconclusive, 70 internal error. Once the launcher has\n"
    "started, run, place and record exit as it does.";

/// Shows of a flag only that it takes a value. Errors tell of ranges and clashes.
class PlainHelp : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* flag) const override {
    return flag->nonpositional() && flag->get_expected_min() > 0 ? " VALUE" : "";
  }

  std::string make_usage(const CLI::App* command, std::string name) const override {
    const std::string usage = Formatter::make_usage(command, std::move(name));
    return starts_a_job(command) ? fmt::format("{} -- LAUNCH-COMMAND\n", trim(usage)) : usage;
  }

  static bool starts_a_job(const CLI::App* command) {
    return command->get_option_no_throw("--preload") != nullptr;
  }
};

std::vector<CommandHelp> help_of_commands(const CLI::App& app) {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    const std::string footer = command->get_footer();
    commands.push_back({command->get_name(),
                        command->get_description(),
                        footer.substr(std::min(footer.find("toporank"), footer.size())),
                        {}});
    for (const CLI::Option* flag : command->get_options()) {
      if (flag != command->get_help_ptr())
        commands.back().flags.push_back({flag->get_name(),
                                         flag->get_expected_min() > 0 && flag->nonpositional(),
                                         flag->get_description()});
    }
  }
  return commands;
}

int run(int argc, char** argv) {
  CommandLine line;
  CLI::App& app = line.app;
  app.formatter(std::make_shared<PlainHelp>());
  app.set_version_flag("--version", "toporank " TOPORANK_VERSION);
  app.require_subcommand(1);
  app.footer(std::string(examples) + exit_codes);
  add_launch_commands(line);
  add_advisor_commands(line);
  CLI::App* table = app.add_subcommand("options", "Print the table of options as Markdown");
  const auto* as_man_page = table->add_flag("--man")->description("Print the man page instead");
  table->callback([&] {
    fmt::print("{}", *as_man_page ? man_page(help_of_commands(app), TOPORANK_VERSION, exit_codes)
                                  : options_as_markdown());
  });
  char** const end = std::find(argv, argv + argc, std::string_view("--"));
  if (end < argv + argc) line.launch.assign(end + 1, argv + argc);
  try {
    app.parse(static_cast<int>(end - argv), argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    const std::string first = app.remaining(true).front();
    const bool lacks_dashes = !first.starts_with('-') &&
                              std::ranges::any_of(app.get_subcommands(), PlainHelp::starts_a_job);
    fail(Fault::usage, "{} was not expected; {}", excerpt(first),
         lacks_dashes ? "put -- before the launch command" : "see toporank --help");
  } catch (const CLI::ParseError& error) {
    fail(Fault::usage, "{}; see toporank --help", printable(error.what()));
  }
  if (std::fflush(stdout) != 0) fail(Fault::output, "cannot write to standard output");
  return line.exit_code;
}

int exit_code_of(Fault fault) {
  switch (fault) {
    case Fault::usage: return exit_usage;
    case Fault::input:
    case Fault::version: return exit_bad_input;
    case Fault::limit: return exit_past_limit;
    case Fault::output: return exit_cannot_write;
    case Fault::internal: break;
  }
  return exit_internal;
}

int complain(const char* message, int exit_code) {
  std::fprintf(stderr, "toporank: %s\n", message);
  return exit_code;
}

}  // namespace

CLI::Option* CommandLine::add_option(CLI::App* command, const OptionSpec& spec,
                                     const std::string& initial) {
  return command
      ->add_option_function<std::string>(
          spec.flag(), [this, &spec](const std::string& value) { given[&spec] = value; },
          fmt::format("{} [{}]{}", spec.help, spec.accepts,
                      initial.empty() ? "" : " Default: " + initial))
      ->group("Options (also as TOPORANK_ variables)");
}

void CommandLine::add_options(CLI::App* command, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const OptionSpec& spec = option_named(name);
    CLI::Option* flag = add_option(command, spec, spec.default_value);
    if (spec.name == "allow") flag->join(',');
  }
}

Options CommandLine::options(bool warns) const {
  Options options = default_options();
  const std::string warning =
      apply_environment(options, environ, [&](auto& spec) { return given.contains(&spec); });
  if (warns && !warning.empty()) fmt::print(stderr, "toporank: {}\n", warning);
  for (const auto& [spec, value] : given) spec->set(options, value, spec->flag());
  return options;
}

}  // namespace toporank

int main(int argc, char** argv) {
  using namespace toporank;
  // Large jobs make and drop many arrays of one size. Keeping them saves the kernel clearing each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  try {
    return run(argc, argv);
  } catch (const Error& error) {
    return complain(error.what(), exit_code_of(error.fault()));
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_past_limit);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_internal);
  }
}
