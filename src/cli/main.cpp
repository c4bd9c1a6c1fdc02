// The command line: flags in, one command run, errors out as one line and an exit code.
#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/manual.hpp"
#include "formats/graph_file.hpp"
#include "launchers/launchers.hpp"
#include "model/limits.hpp"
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

class CommandLine {
 public:
  CommandLine() {
    app_.formatter(std::make_shared<PlainHelp>());
    app_.set_version_flag("--version", "toporank " TOPORANK_VERSION);
    app_.require_subcommand(1);
    app_.footer(std::string(examples) + exit_codes);
    add_launch_commands();
    add_profile_commands();
    add_advice_commands();
    CLI::App* table = app_.add_subcommand("options", "Print the table of options as Markdown");
    const auto* as_man_page = table->add_flag("--man")->description("Print the man page instead");
    table->callback([this, as_man_page] {
      fmt::print("{}", *as_man_page ? man_page(help_of_commands(), TOPORANK_VERSION, exit_codes)
                                    : options_as_markdown());
    });
  }

  int run(int argc, char** argv) {
    // What follows -- is another program's command line, and is never parsed.
    char** const end = std::find(argv, argv + argc, std::string_view("--"));
    if (end < argv + argc) verify_.run.command.assign(end + 1, argv + argc);
    try {
      app_.parse(static_cast<int>(end - argv), argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ExtrasError&) {
      const std::string first = app_.remaining(true).front();
      const bool lacks_dashes =
          !first.starts_with('-') &&
          std::ranges::any_of(app_.get_subcommands(), PlainHelp::starts_a_job);
      fail(Fault::usage, "{} was not expected; {}", excerpt(first),
           lacks_dashes ? "put -- before the launch command" : "see toporank --help");
    } catch (const CLI::ParseError& error) {
      fail(Fault::usage, "{}; see toporank --help", printable(error.what()));
    }
    if (std::fflush(stdout) != 0) fail(Fault::output, "cannot write to standard output");
    return exit_code_;
  }

 private:
  CLI::Option* add_option(CLI::App* command, const OptionSpec& spec, const std::string& initial) {
    return command
        ->add_option_function<std::string>(
            spec.flag(), [this, &spec](const std::string& value) { given_[&spec] = value; },
            fmt::format("{} [{}]{}", spec.help, spec.accepts,
                        initial.empty() ? "" : " Default: " + initial))
        ->group("Options (also as TOPORANK_ variables)");
  }

  void add_options(CLI::App* command, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const OptionSpec& spec = option_named(name);
      CLI::Option* flag = add_option(command, spec, spec.default_value);
      if (spec.name == "allow") flag->join(',');
    }
  }

  void add_placing_options(CLI::App* command) {
    for (const OptionSpec& spec : option_table()) {
      if (spec.name != "mode" && spec.name != "output") add_options(command, {spec.name.c_str()});
    }
  }

  /// For a launch, the drop-in warns of unknown variables itself.
  Options options(bool warns) const {
    Options options = default_options();
    const std::string warning =
        apply_environment(options, environ, [&](auto& spec) { return given_.contains(&spec); });
    if (warns && !warning.empty()) fmt::print(stderr, "toporank: {}\n", warning);
    for (const auto& [spec, value] : given_) spec->set(options, value, spec->flag());
    return options;
  }

  AdviceFlags advice_flags() const {
    AdviceFlags flags = advice_;
    flags.machine.names_switches = given_.contains(&option_named("switches"));
    return flags;
  }

  /// The modes and max_edges are for what runs inside a job.
  Options advisor_options() const {
    Options all = options(true);
    all.mode = Mode::reorder;
    all.max_edges = limits::edges;
    return all;
  }

  void add_inputs(CLI::App* command) {
    const auto ranks = CLI::Range(1, limits::ranks);
    WorkloadFlags& traffic = advice_.workload;
    const auto add = [&](const char* group, const char* name, auto& value,
                         const std::string& help) {
      return command->add_option(name, value, help)->group(group);
    };
    auto* graph = add("Traffic", "--graph,graph", traffic.graph,
                      "A graph file, a recording's folder, or - for standard input");
    add("Traffic", "--graph-format", traffic.graph_format,
        "The file's format, if its extension does not tell: " + join(graph_format_names(), ", "));
    add("Traffic", "--columns", traffic.columns,
        "An edge list's source, destination and weight, by heading or number: from,to,bytes")
        ->needs(graph);
    add("Traffic", "--ranks", traffic.ranks,
        "The job's size, if the file leaves out silent ranks at the end")
        ->check(ranks)
        ->needs(graph);
    auto* grid = add("Traffic", "--grid", traffic.grid,
                     "A process grid in place of a file, such as 16x16x16")
                     ->excludes(graph);
    add("Traffic", "--periods", traffic.periods,
        "Which axes wrap round, such as 1,1,0; or 1 for all")
        ->needs(grid);
    add("Traffic", "--stencil", traffic.stencil,
        "star[:RADIUS], box[:RADIUS], lines, or offsets such as '1,0=4;1,1=1'")
        ->needs(grid);
    add("Traffic", "--weights", traffic.weights, "The traffic along each axis, such as 4,1,1")
        ->needs(grid);

    MachineFlags& machine = advice_.machine;
    auto* shape = add("Machine", "--machine", machine.machine,
                      "Nodes x sockets x ranks per socket: 32x2x16, or 3x2x24+1x1x7");
    auto* hosts =
        add("Machine", "--hosts", machine.hosts,
            "The hosts, such as a:4,b:4 or n[01-32]; inside a job, that job's by default");
    add("Machine", "--hostfile", machine.hostfile, "A Hydra, Open MPI, PBS or LSF host file")
        ->excludes(hosts);
    add("Machine", "--node", machine.node,
        "The inside of a node: hwloc XML, a synthetic string such as 'pack:2 core:24 pu:2', or "
        "'this'. Repeat it for nodes of several types, as in 'n[1-4]=big.xml'")
        ->allow_extra_args(false)
        ->excludes(shape);
    add("Machine", "--nodes", machine.nodes, "The number of nodes, if they have no names")
        ->check(CLI::Range(1, limits::hosts))
        ->excludes(shape);
    add("Machine", "--ranks-per-node", machine.ranks_per_node,
        "The ranks on each node, in place of the hosts' slot counts")
        ->check(ranks)
        ->excludes(shape);
    add("Machine", "--cores-per-rank", machine.cores_per_rank,
        "The cores of each rank; by default a node's cores are divided among its ranks")
        ->check(ranks)
        ->excludes(shape);
    const auto gpus = CLI::Range(0, limits::cpus_per_node);
    add("Machine", "--gpus-per-rank", machine.gpus_per_rank,
        "Bind each rank next to its GPUs, and show it only those; 0 if the job uses none")
        ->check(gpus);
    add("Machine", "--gpus-per-node", machine.gpus_per_node,
        "The GPUs of a node, if --node does not list them")
        ->check(gpus);
    add("Machine", "--baseline", machine.baseline, "The launcher's own order; block by default")
        ->transform(CLI::IsMember({"block", "cyclic"}, CLI::ignore_case));
    command->add_flag("--json", advice_.json, "Print JSON");
    add_options(command, {"switches"});
  }

  void add_advice_commands() {
    CLI::App* map = app_.add_subcommand("map", "Find a placement, and write it for a launcher");
    std::string formats = "slots";
    for (const Launcher& launcher : launchers()) formats += ", " + launcher.name;
    map->add_option("--format", advice_.format, "The kind of file to write: " + formats);
    map->add_option("-o,--output", advice_.output, "The file to write");
    map->add_option("--program", advice_.program, "The program's path, for the launch line");
    map->add_option("--threads", advice_.threads,
                    "How many threads search; the placement is the same for any number")
        ->check(CLI::Range(1, 1024));
    add_options(map, {"effort", "mapper", "min_gain", "seed"});
    map->footer(
        "Example:\n  toporank map --grid 8x8 --hosts a,b,c,d --node 'pack:2 core:8 pu:1' --format "
        "openmpi");
    map->callback([this] { exit_code_ = map_command(advice_flags(), advisor_options()); });

    CLI::App* score =
        app_.add_subcommand("score", "Predict how fast a placement is, beside launch order");
    auto* placement = score->add_option(
        "--placement", advice_.placement,
        "Any file that map writes: a rankfile, a host list, MPICH_RANK_ORDER or a slots file");
    score
        ->add_option("--format", advice_.format,
                     "The format of that file, if its syntax does not tell")
        ->needs(placement);
    score->footer(
        "Example:\n  toporank score --graph traffic.mtx --machine 32x2x16 --placement job.slots");
    score->callback([this] { exit_code_ = score_command(advice_flags(), advisor_options()); });

    CLI::App* inspect = app_.add_subcommand("inspect", "Show what is understood of the inputs");
    inspect->footer("Example:\n  toporank inspect --node node.xml --switches topology.conf");
    inspect->callback([this] { exit_code_ = inspect_command(advice_flags(), advisor_options()); });

    for (CLI::App* command : {map, score}) {
      command->add_option("--report", advice_.report, "Also write a self-contained HTML page");
      add_options(command, {"objective", "distances", "cards", "taper"});
    }
    for (CLI::App* command : {map, score, inspect}) add_inputs(command);

    CLI::App* check =
        app_.add_subcommand("check", "Say whether a recorded run followed the advice");
    check->add_option("recording", check_.recording, "The folder recorded from the new launch")
        ->required();
    check->add_option("--advice", check_.advice, "The file that map wrote for the launcher")
        ->required();
    check->add_flag("--json", check_.json, "Print JSON");
    check->footer("Example:\n  toporank check second-run --advice toporank.rankfile");
    check->callback([this] { exit_code_ = check_command(check_); });
  }

  /// Bad values are refused here, before a job is started with them.
  Options launch_options() {
    Options checked = options(false);
    for (const auto& [spec, value] : given_) verify_.run.variables[spec->variable()] = value;
    return checked;
  }

  /// The ranks may start in another directory, or on a host that has another one by that name.
  Options anchored_options() {
    Options checked = launch_options();
    const auto anchor = [&](const char* name, const std::string& path) {
      verify_.run.variables[option_named(name).variable()] = std::filesystem::absolute(path);
    };
    if (checked.has_profile()) anchor("profile", checked.profile);
    if (checked.workload.given()) check_job_traffic(checked.workload);
    if (!checked.workload.graph.empty()) anchor("graph", checked.workload.graph);
    return checked;
  }

  int run_launch() {
    const Options checked = anchored_options();
    return run_command(verify_.run, checked);
  }

  void add_profile_commands() {
    CLI::App* status =
        app_.add_subcommand("status", "List the jobs that have been learnt, and their last runs");
    add_options(status, {"profile"});
    status->add_flag("--json", status_.json, "Print JSON");
    status->add_option("--forget", status_.forget,
                       "Remove a job from the profile; give its name, or the start of it");
    status
        ->add_option("--retry", status_.retry,
                     "Let a job be placed again that has failed or was slower when placed")
        ->excludes("--forget");
    status->footer("Example:\n  toporank status");
    status->callback([this] { exit_code_ = status_command(status_, advisor_options()); });
  }

  void add_trial_flags(CLI::App* command) {
    TrialFlags& trials = verify_.trials;
    command->add_option("--file", trials.files,
                        "A file that the program must write, and that must agree");
    command->add_option("--ignore", trials.ignore, "Leave out the lines that contain this text");
    command->add_option("--ignore-file", trials.ignore_files,
                        "Leave out the files or folders that match this, such as '*.log'");
    command
        ->add_option("--timeout", trials.timeout,
                     "Seconds until a run counts as hung; by default five times as long as a plain "
                     "run, plus 10 s")
        ->check(CLI::PositiveNumber);
    command
        ->add_option(
            "--tolerance", trials.tolerance,
            fmt::format("The relative difference allowed between real numbers; {} by default",
                        trials.tolerance))
        ->check(CLI::NonNegativeNumber);
    command->add_option("--copies", trials.copies.place,
                        "The folder for the copies of the working directory, which all hosts must "
                        "share; by default its parent");
    command->add_flag("--copy-any-size", trials.copies.any_size,
                      "Copy the working directory even if it is very large");
  }

  void add_launch_commands() {
    CLI::App* run = app_.add_subcommand(
        "run", "Launch a job as it is, learn its traffic, and say what a better order would save");
    for (const OptionSpec& spec : option_table()) add_options(run, {spec.name.c_str()});
    run->callback([this] { exit_code_ = run_launch(); });

    CLI::App* place = app_.add_subcommand(
        "place", "Launch a job with its ranks in a better order, going by what has been learnt");
    add_placing_options(place);
    place->callback([this] {
      // A site or a user can still keep ranks from moving, without editing the job's script.
      const Mode mode = options(false).mode;
      if (mode != Mode::off && mode != Mode::advise) given_[&option_named("mode")] = "place";
      exit_code_ = run_launch();
    });

    CLI::App* record = app_.add_subcommand("record", "Launch a program and record its traffic");
    add_options(record, {"output", "verbose"});
    record->callback([this] {
      given_[&option_named("mode")] = "record";
      exit_code_ = run_launch();
    });

    CLI::App* verify = app_.add_subcommand(
        "verify", "Test whether a job gives the same results when it is reordered, or placed");
    verify->add_flag("--place", verify_.places,
                     "Test placing, which needs two nodes, and not what reorder=1 does");
    add_option(verify, option_named("constructors"), "all, unless --place is given");
    add_options(verify, {"guard", "seed", "allow"});
    add_trial_flags(verify);
    verify->callback([this] {
      const Options checked = launch_options();
      exit_code_ = verify_command(verify_, checked);
    });

    CLI::App* tune = app_.add_subcommand(
        "tune", "Time a short job under several placements, and keep the fastest");
    add_placing_options(tune);
    tune->add_option("--rounds", tune_.rounds,
                     fmt::format("How often each placement is timed; {} by default", tune_.rounds))
        ->check(CLI::Range(3, 1000));
    tune->add_flag("--json", tune_.json, "Print JSON");
    add_trial_flags(tune);
    tune->callback([this] {
      given_[&option_named("mode")] = "place";
      const Options checked = anchored_options();
      exit_code_ = tune_command(verify_.run, verify_.trials, tune_, checked);
    });

    for (CLI::App* command : {run, place, record, verify, tune}) {
      command->add_option("--preload", verify_.run.preload,
                          "The path of libtoporank_pmpi.so, to use another build's");
      command->footer(
          fmt::format("Example:\n  toporank {} -- mpiexec -n 8 ./app", command->get_name()));
    }
  }

  std::vector<CommandHelp> help_of_commands() const {
    std::vector<CommandHelp> commands;
    for (const CLI::App* command : app_.get_subcommands({})) {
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

  CLI::App app_{"Places MPI ranks so that heavy talkers share a node and a socket.", "toporank"};
  AdviceFlags advice_;
  CheckFlags check_;
  StatusFlags status_;
  TuneFlags tune_;
  VerifyFlags verify_;
  std::map<const OptionSpec*, std::string> given_;
  int exit_code_ = exit_ok;
};

int exit_code_of(Fault fault) {
  switch (fault) {
    case Fault::usage: return exit_usage;
    case Fault::input: return exit_bad_input;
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
}  // namespace toporank

int main(int argc, char** argv) {
  using namespace toporank;
  // Large jobs make and drop many arrays of one size. Keeping them saves the kernel clearing each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  try {
    return CommandLine().run(argc, argv);
  } catch (const Error& error) {
    return complain(error.what(), exit_code_of(error.fault()));
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_past_limit);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_internal);
  }
}
