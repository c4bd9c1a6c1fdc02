#include "runtime/announce.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <set>
#include <thread>

#include "io/job_protocol.h"
#include "io/output_files.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr int calls_announced = 3;
constexpr size_t problems_announced = 16;

/// At the default verbosity, only the first few calls are told of.
bool is_news(bool has_effect, bool tells_of_no_move) {
  static std::atomic<int> effects{0};
  static std::atomic_flag has_told_of_no_move;
  if (has_effect) return effects < calls_announced && effects++ < calls_announced;
  return tells_of_no_move && !has_told_of_no_move.test_and_set();
}

std::string off_node_change(const Report& report) {
  const auto before = static_cast<double>(report.before.off_node);
  const auto after = static_cast<double>(report.after.off_node);
  std::string text = fmt::format("off-node traffic {} -> {}", amount(before), amount(after));
  if (before != after && before > 0) text += fmt::format(" ({:+.0f}%)", 100 * (after / before - 1));
  return text + fmt::format(", predicted speed-up of the exchange {:.3g}x", report.speedup);
}

}  // namespace

void say(std::string_view text) {
  const std::string line = fmt::format("toporank: {}\n", printable(text));
  // Nobody may be reading any more, which must not end the job.
  const IgnoredSignal ignored(SIGPIPE);
  std::fputs(line.c_str(), stderr);
  std::fflush(stderr);
}

void let_launcher_pass_on_output() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

void announce_problem(const Options& options, std::string_view context, std::string_view problem) {
  static std::mutex mutex;
  static std::set<std::string> told;
  const std::lock_guard lock(mutex);
  if (options.verbose == 0 || told.size() >= problems_announced || !told.emplace(problem).second)
    return;
  say(fmt::format("{}{}", context, problem));
}

void announce_report(const Options& options, std::string_view call, const Report& report,
                     bool tells_of_no_move) {
  const bool advising = options.mode == Mode::advise;
  if (options.mode == Mode::scramble && report.moved > 0) mark_receipt(TOPORANK_HAS_SCRAMBLED);
  if (options.verbose == 0) return;
  if (options.verbose == 1 && !is_news(report.moved > 0 || advising, tells_of_no_move)) return;
  if (report.moved == 0) {
    say(fmt::format("{}: no rank moved: {}", call, report.reason));
  } else {
    say(fmt::format(
        "{}: {} {} of {} ranks; {}; {}", call,
        advising                         ? "would move"
        : options.mode == Mode::scramble ? "scrambled"
                                         : "moved",
        report.moved, report.new_rank.size(), off_node_change(report),
        advising ? "TOPORANK_MODE=reorder moves them" : "TOPORANK_MODE=off turns this off"));
  }
  if (options.verbose < 2 || !report.was_planned()) return;
  say(fmt::format("  machine: {}; mapper: {}, {:.1f} ms of CPU", report.machine, report.mapper,
                  1e3 * report.mapping_cpu_seconds));
  for (const LevelTraffic& level : report.levels)
    say(fmt::format("  traffic at the {} level: {} -> {}", level.name, level.before, level.after));
}

}  // namespace toporank
