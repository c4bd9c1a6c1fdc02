// The flags of the commands that start no job.
#include "cli/command_line.hpp"
#include "formats/graph_file.hpp"
#include "launchers/launchers.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

class AdvisorFlags {
 public:
  explicit AdvisorFlags(CommandLine& line) : line_(line) {
    add_status_command();
    add_advice_commands();
  }

 private:
  AdviceFlags advice_flags() const {
    AdviceFlags flags = advice_;
    flags.machine.names_switches = line_.given.contains(&option_named("switches"));
    flags.workload.graph = path_of_graph(flags.workload.graph, line_.options(false));
    return flags;
  }

  /// The modes and max_edges are for what runs inside a job.
  Options advisor_options() const {
    Options all = line_.options(true);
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
    auto* graph = add(
        "Traffic", "--graph,graph", traffic.graph,
        "A graph file, a recording, a learnt job by its name or folder, or - for standard input");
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
    line_.add_options(command, {"switches", "profile"});
  }

  void add_advice_commands() {
    CLI::App* map =
        line_.app.add_subcommand("map", "Find a placement, and write it for a launcher");
    std::string formats = "slots";
    for (const Launcher& launcher : launchers()) formats += ", " + launcher.name;
    map->add_option("--format", advice_.format, "The kind of file to write: " + formats);
    map->add_option("-o,--output", advice_.output, "The file to write");
    map->add_option("--program", advice_.program, "The program's path, for the launch line");
    map->add_option("--threads", advice_.threads,
                    "How many threads search; the placement is the same for any number")
        ->check(CLI::Range(1, 1024));
    line_.add_options(map, {"effort", "mapper", "min_gain", "seed"});
    map->footer(
        "Example:\n  toporank map --grid 8x8 --hosts a,b,c,d --node 'pack:2 core:8 pu:1' --format "
        "openmpi");
    map->callback([this] { line_.exit_code = map_command(advice_flags(), advisor_options()); });

    CLI::App* score =
        line_.app.add_subcommand("score", "Predict how fast a placement is, beside launch order");
    auto* placement = score->add_option(
        "--placement", advice_.placement,
        "Any file that map writes: a rankfile, a host list, MPICH_RANK_ORDER or a slots file");
    score
        ->add_option("--format", advice_.format,
                     "The format of that file, if its syntax does not tell")
        ->needs(placement);
    score->footer(
        "Example:\n  toporank score --graph traffic.mtx --machine 32x2x16 --placement job.slots");
    score->callback([this] { line_.exit_code = score_command(advice_flags(), advisor_options()); });

    CLI::App* inspect =
        line_.app.add_subcommand("inspect", "Show what is understood of the inputs");
    inspect->footer("Example:\n  toporank inspect --node node.xml --switches topology.conf");
    inspect->callback(
        [this] { line_.exit_code = inspect_command(advice_flags(), advisor_options()); });

    for (CLI::App* command : {map, score}) {
      command->add_option("--report", advice_.report, "Also write a self-contained HTML page");
      line_.add_options(command, {"objective", "distances", "cards", "taper"});
    }
    for (CLI::App* command : {map, score, inspect}) add_inputs(command);

    CLI::App* check =
        line_.app.add_subcommand("check", "Say whether a recorded run followed the advice");
    check
        ->add_option("recording", check_.recording,
                     "The recording of the new launch, or its learnt job")
        ->required();
    check->add_option("--advice", check_.advice, "The file that map wrote for the launcher")
        ->required();
    check->add_flag("--json", check_.json, "Print JSON");
    check->footer("Example:\n  toporank check second-run --advice toporank.rankfile");
    line_.add_options(check, {"profile"});
    check->callback([this] {
      check_.recording = path_of_graph(check_.recording, advisor_options());
      line_.exit_code = check_command(check_);
    });
  }

  void add_status_command() {
    CLI::App* status = line_.app.add_subcommand(
        "status", "List the jobs that have been learnt, and their last runs");
    line_.add_options(status, {"profile"});
    status->add_flag("--json", status_.json, "Print JSON");
    status->add_option("--forget", status_.forget,
                       "Remove a job from the profile; give its name, or the start of it");
    status
        ->add_option("--retry", status_.retry,
                     "Let a job be placed again that has failed or was slower when placed")
        ->excludes("--forget");
    status->footer("Example:\n  toporank status");
    status->callback([this] { line_.exit_code = status_command(status_, advisor_options()); });
  }

  CommandLine& line_;
  AdviceFlags advice_;
  CheckFlags check_;
  StatusFlags status_;
};

}  // namespace

void add_advisor_commands(CommandLine& line) {
  line.values.push_back(std::make_shared<AdvisorFlags>(line));
}

}  // namespace toporank
