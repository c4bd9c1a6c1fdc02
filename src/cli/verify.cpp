// `toporank verify`: does a program give the same results when its ranks are permuted?
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/child_process.hpp"
#include "cli/output_comparison.hpp"
#include "io/output_files.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// A difference must come back this often, each time beside one more plain run, before it counts:
/// two timings can agree by chance, and a launcher can cut a line in two.
constexpr int max_rounds = 3;
constexpr size_t max_lines_shown = 8;

struct Run {
  ChildResult child;
  std::vector<std::string> outputs;  ///< Standard output, standard error, then the named files.
  std::vector<std::string> own_lines;
  std::string unwritten_file;

  bool succeeded() const { return !child.timed_out && child.status == 0 && unwritten_file.empty(); }
};

class Verifier {
 public:
  explicit Verifier(const VerifyFlags& flags) : flags_(flags) {}

  int verify() {
    for (int round = 1;; ++round) {
      while (std::ssize(plain_) <= round) {
        plain_.push_back(launch("off", flags_.timeout));
        if (!plain_.back().succeeded())
          return report_failure("INCONCLUSIVE: unreordered", plain_.back(), exit_inconclusive);
      }
      const double patience =
          flags_.timeout > 0 ? flags_.timeout : 10 + 5 * plain_.front().child.seconds;
      const Run scrambled = launch("scramble", patience);
      restore_files();
      if (!scrambled.succeeded())
        return report_failure("UNSAFE: when scrambled", scrambled, exit_mismatch);
      const OutputVerdict verdict = compare(scrambled);
      if (verdict.differences.empty()) return report_agreement(scrambled, verdict);
      if (round < max_rounds) continue;
      fmt::print("UNSAFE: the results differ when ranks are scrambled.\n");
      for (size_t i = 0; i < std::min(verdict.differences.size(), max_lines_shown); ++i) {
        fmt::print("{}\n", verdict.differences[i]);
      }
      fmt::print("If these are only timings or rounding, see --ignore and --tolerance.\n");
      return exit_mismatch;
    }
  }

 private:
  Run launch(const std::string& mode, double timeout) const {
    fmt::print(stderr, "toporank: running with mode={}\n", mode);
    RunFlags run = flags_.run;
    run.variables[option_named("mode").variable()] = mode;
    run.variables[option_named("verbose").variable()] = "1";
    run.variables[option_named("profile").variable()] = "none";
    run.variables.try_emplace(option_named("constructors").variable(), "all");
    std::error_code missing;
    std::vector<fs::file_time_type> stamps;
    for (const std::string& file : flags_.files)
      stamps.push_back(fs::last_write_time(file, missing));

    Run result{run_child(run, timeout), {}, {}, {}};
    std::string errors;
    for (const std::string_view line : words(result.child.err, "\n")) {
      const size_t own = line.find("toporank:");
      if (own != std::string_view::npos) result.own_lines.emplace_back(line.substr(own));
      if (own == std::string_view::npos) errors.append(line).push_back('\n');
    }
    result.outputs = {std::move(result.child.out), errors};
    for (size_t i = 0; i < flags_.files.size(); ++i) {
      std::ostringstream bytes;
      bytes << std::ifstream(flags_.files[i], std::ios::binary).rdbuf();
      result.outputs.push_back(std::move(bytes).str());
      if (fs::last_write_time(flags_.files[i], missing) == stamps[i] || missing)
        result.unwritten_file = flags_.files[i];
    }
    return result;
  }

  /// The user is left with a plain run's files, not those of a run that may be corrupt.
  void restore_files() const {
    std::vector<OutputFile> files;
    for (size_t i = 0; i < flags_.files.size(); ++i)
      files.push_back({flags_.files[i], plain_.back().outputs[i + 2]});
    write_files(files);
  }

  OutputVerdict compare(const Run& scrambled) const {
    OutputVerdict all;
    for (size_t i = 0; i < scrambled.outputs.size(); ++i) {
      const std::string name = i == 0   ? "standard output"
                               : i == 1 ? "standard error"
                                        : printable(flags_.files[i - 2]);
      std::vector<std::string_view> plain;
      for (const Run& run : plain_) plain.emplace_back(run.outputs[i]);
      OutputVerdict one;
      if (i < 2 || plain.front().find('\0') == std::string::npos) {
        one =
            compare_outputs(plain, scrambled.outputs[i], {flags_.tolerance, i >= 2, flags_.ignore});
      } else if (plain.front() != plain.back()) {
        fail(Fault::input, "{} is binary and differs between plain runs, so it cannot be compared",
             name);
      } else {
        one.lines_compared = 1;
        if (scrambled.outputs[i] != plain.front()) one.differences.emplace_back("the bytes differ");
      }
      for (const std::string& difference : one.differences)
        all.differences.push_back(fmt::format("In {}:\n  {}", name, difference));
      all.lines_compared += one.lines_compared;
      all.unsteady_numbers += one.unsteady_numbers;
    }
    return all;
  }

  static int report_failure(std::string_view heading, const Run& run, int code) {
    const std::string what =
        run.child.timed_out ? fmt::format("hangs: it was ended after {:.0f} s", run.child.seconds)
        : run.child.status != 0 ? fmt::format("fails with status {}", run.child.status)
                                : "does not write " + printable(run.unwritten_file);
    fmt::print("{}, the program {}.\n", heading, what);
    auto lines = words(run.child.err, "\n");
    lines.resize(std::min(lines.size(), max_lines_shown));
    for (const std::string_view line : lines) fmt::print("  {}\n", printable(line));
    return code;
  }

  static int report_agreement(const Run& scrambled, const OutputVerdict& verdict) {
    const auto& own = scrambled.own_lines;
    const bool permuted = std::any_of(own.begin(), own.end(), [](const std::string& line) {
      return line.find(": scrambled ") != std::string::npos;
    });
    if (!permuted) {
      fmt::print(
          "INCONCLUSIVE: no rank moved. That takes three or more ranks, a constructor called with "
          "reorder=1, and a launcher that passes LD_PRELOAD on.\n");
    } else if (verdict.lines_compared == 0) {
      fmt::print(
          "INCONCLUSIVE: the program neither crashes nor hangs when scrambled, but prints no "
          "result to compare. Name its output with --file.\n");
    } else {
      fmt::print("SAME: the results agree when ranks are scrambled. Lines compared: {}.\n",
                 verdict.lines_compared);
    }
    if (verdict.unsteady_numbers > 0) {
      fmt::print("Left out: {} numbers that also differ between plain runs.\n",
                 verdict.unsteady_numbers);
    }
    for (const std::string& line : own) fmt::print("  {}\n", printable(line));
    return permuted && verdict.lines_compared > 0 ? exit_ok : exit_inconclusive;
  }

  const VerifyFlags& flags_;
  std::vector<Run> plain_;
};

}  // namespace

int verify_command(const VerifyFlags& flags) {
  check_launch(flags.run);
  return Verifier(flags).verify();
}

}  // namespace toporank
