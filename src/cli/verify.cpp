// `toporank verify`: does a program give the same results when its ranks are permuted?
#include <algorithm>
#include <optional>

#include "cli/deferred_signals.hpp"
#include "cli/run_comparison.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// A difference must come back this often, each time beside one more plain run, before it counts:
/// two timings can agree by chance, and a launcher can cut a line in two.
constexpr int max_rounds = 3;
constexpr size_t max_lines_shown = 8;

void print_some(const auto& lines, const char* indent) {
  for (size_t i = 0; i < std::min(lines.size(), max_lines_shown); ++i)
    fmt::print("{}{}\n", indent, lines[i]);
}

int report_failure(std::string_view heading, const ObservedRun& run, int code) {
  const std::string what =
      run.child.timed_out     ? fmt::format("hangs: it was ended after {:.0f} s", run.child.seconds)
      : run.child.status != 0 ? fmt::format("fails with status {}", run.child.status)
                              : "does not write " + printable(run.unwritten_file);
  fmt::print("{}, the program {}.\n", heading, what);
  std::vector<std::string> lines;
  for (const std::string_view line : words(run.child.err, "\n")) {
    if (line.find("toporank: ") == std::string_view::npos ||
        line.find("verify") != std::string_view::npos)
      lines.push_back(printable(line));
  }
  print_some(lines, "  ");
  return code;
}

int inconclusive(std::string_view cause) {
  fmt::print("INCONCLUSIVE: {}.\n", cause);
  return exit_inconclusive;
}

/// Nothing if ranks were scrambled.
std::optional<std::string> why_nothing_moved(const ObservedRun& run, const RunFlags& flags) {
  const auto line_with = [&](std::string_view part) {
    const auto line =
        std::find_if(run.own_lines.begin(), run.own_lines.end(),
                     [&](const std::string& text) { return text.find(part) != std::string::npos; });
    return line == run.own_lines.end() ? std::nullopt : std::optional(printable(*line));
  };
  if (line_with(": scrambled ")) return std::nullopt;
  if (auto line = line_with("no rank moved")) return line;
  if (run.own_lines.empty())
    return "no rank loaded the drop-in; it needs a shared MPI library, and a launcher that passes "
           "LD_PRELOAD on";
  if (!line_with("left alone: mode is scramble"))
    return "no rank moved: " + printable(run.own_lines.front());
  const auto constructors = flags.variables.find(option_named("constructors").variable());
  const bool tests_all =
      constructors == flags.variables.end() || lower(constructors->second) == "all";
  return fmt::format("no rank moved, since the program calls no {} constructor with reorder=1",
                     tests_all ? "topology" : "distributed graph");
}

class Verifier {
 public:
  explicit Verifier(const VerifyFlags& flags) : flags_(flags) {}

  int verify() {
    std::optional<std::set<std::string>> always_lost;
    for (int round = 1;; ++round) {
      while (std::ssize(plain_) <= round) {
        plain_.push_back(launch(RunKind::plain, "a plain run"));
        if (!plain_.back().succeeded())
          return report_failure("INCONCLUSIVE: unreordered", plain_.back(), exit_inconclusive);
      }
      const ObservedRun scrambled = launch(RunKind::scrambled, "a run with scrambled ranks");
      if (!scrambled.succeeded())
        return report_failure("UNSAFE: when scrambled", scrambled, exit_mismatch);
      if (const auto cause = why_nothing_moved(scrambled, flags_.run)) return inconclusive(*cause);
      Findings findings = beside_plain(scrambled).findings();
      // Among many timings, some word is lost by chance each time, but never the same one.
      if (always_lost)
        std::erase_if(findings.lost_words,
                      [&](const auto& word) { return !always_lost->contains(word); });
      always_lost = findings.lost_words;
      if (!findings.shows_a_change() && findings.lost_words.empty())
        return judge_agreement(scrambled, findings);
      if (round == max_rounds) return report_change(scrambled, std::move(findings));
    }
  }

 private:
  ObservedRun launch(RunKind kind, std::string_view what) const {
    fmt::print(stderr, "toporank: starting {}\n", what);
    const bool has_own_limit = flags_.timeout == 0 && kind != RunKind::plain;
    const double timeout = has_own_limit ? 10 + 5 * plain_.front().child.seconds : flags_.timeout;
    if (plain_.empty()) return ObservedRun::of(flags_, kind, timeout, &first_outcome_);
    ObservedRun run = ObservedRun::of(flags_, kind, timeout, nullptr);
    for (const auto& [name, first] : plain_.front().outputs) {
      const auto own = run.outputs.find(name);
      if (own != run.outputs.end() && *own->second.content == *first.content)
        own->second.content = first.content;
    }
    return run;
  }

  RunComparison beside_plain(const ObservedRun& run) const { return {flags_, plain_, run}; }

  int report_change(const ObservedRun& scrambled, Findings findings) const {
    std::vector<std::string>& differences = findings.differences;
    if (!differences.empty() && findings.lost_words.empty() &&
        beside_plain(scrambled).findings(true).differences.empty()) {
      inconclusive(
          "only numbers very near zero differ. If they are rounding errors, leave them out with "
          "--ignore");
      print_some(differences, "");
      return exit_inconclusive;
    }
    differences.insert(differences.end(), findings.lost_words.begin(), findings.lost_words.end());
    if (differences.empty()) {
      return inconclusive(
          fmt::format("{} differs when ranks are scrambled. It is binary or very large, so verify "
                      "cannot tell a wrong result from rounding",
                      findings.changed_opaque_file));
    }
    fmt::print("UNSAFE: the results differ when ranks are scrambled.\n");
    print_some(differences, "");
    fmt::print("If these are only timings or rounding, see --ignore and --tolerance.\n");
    return exit_mismatch;
  }

  /// Timings that agree by chance must not pass for a result, so one more plain run confirms it.
  bool depends_on_the_exchange() {
    const ObservedRun control = launch(RunKind::control, "a run whose exchanges carry zeros");
    if (!control.succeeded()) return true;
    if (!beside_plain(control).shows_a_change()) return false;
    plain_.push_back(launch(RunKind::plain, "a plain run"));
    return beside_plain(control).shows_a_change();
  }

  int judge_agreement(const ObservedRun& scrambled, const Findings& findings) {
    if (!depends_on_the_exchange()) {
      if (!findings.unsteady_files.empty()) {
        return inconclusive(fmt::format(
            "the result may be in {}, which is binary and differs between plain runs too",
            findings.unsteady_files.front()));
      }
      return inconclusive(
          "nothing that could be compared depends on the exchange: the output stays the same when "
          "messages on the topology's communicator carry zeros. Make the program print or write a "
          "result");
    }
    fmt::print("SAME: the results agree when ranks are scrambled. Lines compared: {}.\n",
               findings.lines_compared);
    if (findings.unsteady_numbers > 0)
      fmt::print("Left out: {} numbers that also differ between plain runs.\n",
                 findings.unsteady_numbers);
    if (!findings.unsteady_files.empty())
      fmt::print("Left out, as plain runs differ there too: {}.\n",
                 join(findings.unsteady_files, ", "));
    std::vector<std::string> calls;
    for (const std::string& line : scrambled.own_lines) {
      if (line.find(": scrambled ") != std::string::npos)
        calls.push_back(printable(line.substr(0, line.find(';'))));
    }
    print_some(calls, "  ");
    return exit_ok;
  }

  const VerifyFlags& flags_;
  Journal first_outcome_;  ///< The user is left with this.
  std::vector<ObservedRun> plain_;
};

}  // namespace

int verify_command(const VerifyFlags& flags) {
  check_launch(flags.run);
  const DeferredSignals until_files_are_restored;
  return Verifier(flags).verify();
}

}  // namespace toporank
