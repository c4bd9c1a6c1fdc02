// The flags of the commands that start a job.
#include <filesystem>

#include "cli/command_line.hpp"

namespace toporank {
namespace {

class LaunchFlags {
 public:
  explicit LaunchFlags(CommandLine& line) : line_(line) { add_commands(); }

 private:
  void add_placing_options(CLI::App* command) {
    for (const OptionSpec& spec : option_table()) {
      if (spec.name != "mode" && spec.name != "output")
        line_.add_options(command, {spec.name.c_str()});
    }
  }

  /// Bad values are refused here, before a job is started with them.
  Options launch_options() {
    Options checked = line_.options(false);
    verify_.run.command = line_.launch;
    for (const auto& [spec, value] : line_.given) verify_.run.variables[spec->variable()] = value;
    return checked;
  }

  /// The ranks may start in another directory, or on a host that has another one by that name.
  Options anchored_options() {
    Options checked = launch_options();
    const auto anchor = [&](const char* name, const std::string& path) {
      verify_.run.variables[option_named(name).variable()] = std::filesystem::absolute(path);
    };
    if (checked.has_profile()) anchor("profile", checked.profile);
    checked.workload.graph = path_of_graph(checked.workload.graph, checked);
    if (checked.workload.given()) check_job_traffic(checked.workload);
    if (!checked.workload.graph.empty()) anchor("graph", checked.workload.graph);
    return checked;
  }

  int run_launch() {
    const Options checked = anchored_options();
    return run_command(verify_.run, checked);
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

  void add_commands() {
    CLI::App* run = line_.app.add_subcommand(
        "run", "Launch a job as it is, learn its traffic, and say what a better order would save");
    for (const OptionSpec& spec : option_table()) line_.add_options(run, {spec.name.c_str()});
    run->callback([this] { line_.exit_code = run_launch(); });

    CLI::App* place = line_.app.add_subcommand(
        "place", "Launch a job with its ranks in a better order, going by what has been learnt");
    add_placing_options(place);
    place->callback([this] {
      // A site or a user can still keep ranks from moving, without editing the job's script.
      const Mode mode = line_.options(false).mode;
      if (mode != Mode::off && mode != Mode::advise) line_.given[&option_named("mode")] = "place";
      line_.exit_code = run_launch();
    });

    CLI::App* record =
        line_.app.add_subcommand("record", "Launch a program and record its traffic");
    line_.add_options(record, {"output", "verbose"});
    record->callback([this] {
      line_.given[&option_named("mode")] = "record";
      line_.exit_code = run_launch();
    });

    CLI::App* verify = line_.app.add_subcommand(
        "verify", "Test whether a job gives the same results when it is reordered, or placed");
    verify->add_flag("--place", verify_.places,
                     "Test placing, which needs two nodes, and not what reorder=1 does");
    line_.add_option(verify, option_named("constructors"), "all, unless --place is given");
    line_.add_options(verify, {"guard", "seed", "allow"});
    add_trial_flags(verify);
    verify->callback([this] {
      const Options checked = launch_options();
      line_.exit_code = verify_command(verify_, checked);
    });

    CLI::App* tune = line_.app.add_subcommand(
        "tune", "Time a short job under several placements, and keep the fastest");
    add_placing_options(tune);
    tune->add_option("--rounds", tune_.rounds,
                     fmt::format("How often each placement is timed; {} by default", tune_.rounds))
        ->check(CLI::Range(3, 1000));
    tune->add_flag("--json", tune_.json, "Print JSON");
    add_trial_flags(tune);
    tune->callback([this] {
      line_.given[&option_named("mode")] = "place";
      const Options checked = anchored_options();
      line_.exit_code = tune_command(verify_.run, verify_.trials, tune_, checked);
    });

    for (CLI::App* command : {run, place, record, verify, tune}) {
      command->add_option("--preload", verify_.run.preload,
                          "The path of libtoporank_pmpi.so, to use another build's");
      command->footer(
          fmt::format("Example:\n  toporank {} -- mpiexec -n 8 ./app", command->get_name()));
    }
  }

  CommandLine& line_;
  TuneFlags tune_;
  VerifyFlags verify_;
};

}  // namespace

void add_launch_commands(CommandLine& line) {
  line.values.push_back(std::make_shared<LaunchFlags>(line));
}

}  // namespace toporank
