// `toporank verify`: does a program give the same results when its ranks are permuted?
#include <algorithm>
#include <optional>

#include "cli/result_check.hpp"
#include "cli/trial_runner.hpp"
#include "io/job_protocol.h"
#include "model/text.hpp"

namespace toporank {
namespace {

using Kind = Judgement::Kind;
using Variables = TrialRunner::Variables;

/// One random order of the world may by chance keep what a program depends on.
constexpr int world_scrambles = 3;
constexpr int repeats_of_roles = 3;
constexpr size_t max_lines_shown = 8;

constexpr const char* no_drop_in =
    "no rank loaded the drop-in; it needs a shared MPI library, and a launcher that passes "
    "LD_PRELOAD on";

std::string variable_of(const char* option) { return option_named(option).variable(); }

void print_some(const auto& lines) {
  for (size_t i = 0; i < std::min(lines.size(), max_lines_shown); ++i)
    fmt::print("  {}\n", printable(lines[i]));
}

int report_failure(std::string_view heading, const ObservedRun& run, int code) {
  fmt::print("{}, the program {}.\n", heading, run.failure());
  std::vector<std::string_view> lines = words(*run.outputs.at("standard error").content, "\n");
  // A launch that could not be started has only toporank's word for it.
  if (lines.empty() && run.jobs.empty()) lines.assign(run.own_lines.begin(), run.own_lines.end());
  print_some(lines);
  return code;
}

int inconclusive(std::string_view cause) {
  fmt::print("INCONCLUSIVE: {}.\n", cause);
  return exit_inconclusive;
}

void report_agreement(std::string_view when, const Findings& findings) {
  fmt::print("SAME: the results agree {}. Lines compared: {}.", when, findings.lines_compared);
  if (findings.opaque_files_compared > 0)
    fmt::print(" Binary files: {}.", findings.opaque_files_compared);
  fmt::print("\n");
  if (findings.unsteady_numbers > 0)
    fmt::print("Left out: {} numbers that also differ between plain runs.\n",
               findings.unsteady_numbers);
  if (!findings.unsteady_files.empty())
    fmt::print("Left out, as plain runs differ there too: {}.\n",
               join(findings.unsteady_files, ", "));
}

int report_nothing_to_compare(const Findings& findings, std::string_view cause) {
  if (findings.unsteady_files.empty())
    return inconclusive(fmt::format("{}. Make the program print or write a result", cause));
  return inconclusive(
      fmt::format("the result may be in {}, which is binary and differs between plain runs too",
                  findings.unsteady_files.front()));
}

/// What the constructors have said of the ranks that they moved.
std::vector<std::string> scrambled_calls(const ObservedRun& run) {
  std::vector<std::string> calls;
  for (const std::string& line : run.own_lines) {
    if (line.find(": scrambled ") != std::string::npos)
      calls.push_back(line.substr(0, line.find(';')));
  }
  return calls;
}

class Verifier {
 public:
  Verifier(const VerifyFlags& flags, const Options& options)
      : flags_(flags),
        options_(options),
        runner_(flags.run, flags.trials, options),
        check_(flags.trials, flags.places ? ResultCheck::repeats_of_a_world : repeats_of_roles,
               [this] { return launch_plain(); }) {}

  int verify() {
    ObservedRun plain = launch_plain();
    if (!plain.succeeded()) return report({Kind::plain_run_fails, std::move(plain)});
    check_.add_plain(std::move(plain));
    return flags_.places ? verify_placing() : verify_reordering();
  }

 private:
  int verify_placing() {
    for (int scramble = 0;; ++scramble) {
      const auto launch = [&] { return launch_with_scrambled_world(scramble); };
      ObservedRun first = launch();
      if (!first.has_placed_job()) return report_unplaced(first);
      const Judgement judgement = check_.judge(std::move(first), launch);
      if (judgement.kind != Kind::same) return report(judgement);
      const Findings& findings = judgement.findings;
      if (findings.lines_compared + findings.opaque_files_compared == 0)
        return report_nothing_to_compare(findings, "there is no output that could be compared");
      if (scramble + 1 < world_scrambles) continue;
      report_agreement(fmt::format("in {} random orders across the nodes", world_scrambles),
                       findings);
      print_some(judgement.run.own_lines);
      return exit_ok;
    }
  }

  int verify_reordering() {
    const auto launch = [&] { return launch_with_scrambled_roles(); };
    ObservedRun first = launch();
    if (first.succeeded() && !first.has_scrambled_roles) return report_unreordered(first);
    const Judgement judgement = check_.judge(std::move(first), launch);
    if (judgement.kind != Kind::same) return report(judgement);
    const ObservedRun control = launch_control();
    if (control.succeeded()) {
      bool depends_on_the_exchange = check_.beside_plain(control).shows_a_change();
      if (depends_on_the_exchange) {
        // Timings that agree by chance must not pass for a result.
        ObservedRun plain = launch_plain();
        if (!plain.succeeded()) return report({Kind::plain_run_fails, std::move(plain)});
        check_.add_plain(std::move(plain));
        depends_on_the_exchange = check_.beside_plain(control).shows_a_change();
      }
      if (!depends_on_the_exchange) {
        return report_nothing_to_compare(
            judgement.findings,
            "nothing that could be compared depends on the exchange: the output stays the same "
            "when messages on the topology's communicator carry zeros");
      }
    }
    report_agreement("when ranks are scrambled", judgement.findings);
    print_some(scrambled_calls(judgement.run));
    return exit_ok;
  }

  Variables variables_for(const char* mode) const {
    Variables variables{{variable_of("mode"), mode},
                        {variable_of("verbose"), flags_.places ? "1" : "2"},
                        {variable_of("profile"), "none"}};
    if (!flags_.places && !flags_.run.variables.contains(variable_of("constructors")))
      variables[variable_of("constructors")] = "all";
    return variables;
  }

  ObservedRun launch_plain() {
    fmt::print(stderr, "toporank: starting a plain run\n");
    ObservedRun run = runner_.run_plain(variables_for("off"));
    runner_.warn_of_changes_to_original();
    return run;
  }

  ObservedRun launch_with_scrambled_roles() {
    fmt::print(stderr, "toporank: starting a run with scrambled ranks\n");
    return runner_.run_changed(variables_for("scramble"));
  }

  ObservedRun launch_control() {
    fmt::print(stderr, "toporank: starting a run whose exchanges carry zeros\n");
    Variables variables = variables_for("off");
    variables[TOPORANK_CONTROL_VARIABLE] = "1";
    return runner_.run_changed(variables);
  }

  ObservedRun launch_with_scrambled_world(int scramble) {
    fmt::print(stderr, "toporank: starting a run in random order {} of {}\n", scramble + 1,
               world_scrambles);
    Variables variables = variables_for("place");
    variables[TOPORANK_SCRAMBLE_VARIABLE] = "1";
    variables[variable_of("seed")] = std::to_string(options_.seed + scramble);
    return runner_.run_changed(variables);
  }

  static int report_unplaced(const ObservedRun& run) {
    if (!run.succeeded())
      return report_failure("INCONCLUSIVE: before any rank was moved", run, exit_inconclusive);
    if (run.jobs.empty() && run.own_lines.empty()) return inconclusive(no_drop_in);
    inconclusive(run.jobs.empty()
                     ? "no job has reported back; rank 0's host must share the copy's folder"
                     : "no rank was moved; that needs two nodes, and a job that placing would not "
                       "leave alone");
    print_some(run.own_lines);
    return exit_inconclusive;
  }

  int report_unreordered(const ObservedRun& run) const {
    if (run.jobs.empty() && run.own_lines.empty()) return inconclusive(no_drop_in);
    const bool tests_all = variables_for("scramble").contains(variable_of("constructors")) ||
                           options_.constructors == Constructors::all;
    inconclusive(
        fmt::format("no rank moved: the program calls no {} constructor with reorder=1 that can "
                    "move one",
                    tests_all ? "topology" : "distributed graph"));
    print_some(run.own_lines);
    return exit_inconclusive;
  }

  /// For all but Kind::same.
  int report(const Judgement& judgement) const {
    const char* scrambled = flags_.places ? "scrambled across the nodes" : "scrambled";
    if (judgement.kind == Kind::plain_run_fails) {
      return report_failure(
          flags_.places ? "INCONCLUSIVE: in launch order" : "INCONCLUSIVE: unreordered",
          judgement.run, exit_inconclusive);
    }
    if (judgement.kind == Kind::fails)
      return report_failure(fmt::format("UNSAFE: when {}", scrambled), judgement.run,
                            exit_mismatch);
    if (judgement.kind == Kind::different) {
      fmt::print("UNSAFE: the results differ when ranks are {}.\n", scrambled);
    } else if (judgement.kind == Kind::tiny_numbers_differ) {
      inconclusive("only numbers very near zero differ, which may be rounding errors");
    } else {
      inconclusive(
          fmt::format("{} differs when ranks are scrambled. It is binary or very large, so verify "
                      "cannot tell a wrong result from rounding",
                      judgement.findings.changes.front().output));
    }
    fmt::print("{}", judgement.evidence());
    return judgement.kind == Kind::different ? exit_mismatch : exit_inconclusive;
  }

  const VerifyFlags& flags_;
  const Options& options_;
  TrialRunner runner_;
  ResultCheck check_;
};

}  // namespace

int verify_command(const VerifyFlags& flags, const Options& options) {
  check_launch(flags.run);
  return Verifier(flags, options).verify();
}

}  // namespace toporank
