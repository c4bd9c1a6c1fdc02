#include "cli/result_check.hpp"

#include <algorithm>

namespace toporank {
namespace {

using Kind = Judgement::Kind;

/// Each takes memory, and time in every comparison.
constexpr int max_plain_runs = 12;
constexpr size_t max_differences_shown = 8;

}  // namespace

std::string Judgement::evidence() const {
  std::string text;
  for (size_t i = 0; i < std::min(findings.changes.size(), max_differences_shown); ++i)
    text += fmt::format("In {}:\n  {}\n", findings.changes[i].output, findings.changes[i].text);
  if (findings.changes.size() > max_differences_shown)
    text += fmt::format("And {} more.\n", findings.changes.size() - max_differences_shown);
  return text +
         "If these are only timings, hosts or rounding, see --ignore, --ignore-file and "
         "--tolerance.\n";
}

void ResultCheck::add_plain(ObservedRun run) {
  if (std::ssize(plain_) == max_plain_runs) return;
  if (!plain_.empty()) run.share_outputs_with(plain_.front());
  plain_.push_back(std::move(run));
}

Judgement ResultCheck::judge(ObservedRun run, const Launch& launch_again) {
  Findings findings;
  for (int repeat = 1;; ++repeat) {
    if (plain_.size() < 2 || (repeat > 1 && std::ssize(plain_) < max_plain_runs)) {
      ObservedRun plain = launch_plain_();
      if (!plain.succeeded()) return {Kind::plain_run_fails, std::move(plain)};
      add_plain(std::move(plain));
    }
    if (repeat > 1) run = launch_again();
    if (!run.succeeded()) return {Kind::fails, std::move(run)};
    run.share_outputs_with(plain_.front());
    Findings latest = beside_plain(run).findings();
    // Among many timings, some differ by chance each time, but never the same ones.
    if (repeat > 1) latest.keep_only_changes_in(findings);
    findings = std::move(latest);
    if (findings.changes.empty()) return {Kind::same, std::move(run), std::move(findings)};
    if (repeat == repeats_) break;
  }
  const Kind kind = kind_of_change(run, findings);
  return {kind, std::move(run), std::move(findings)};
}

Kind ResultCheck::kind_of_change(const ObservedRun& run, const Findings& findings) const {
  const auto is_opaque = [](const Change& change) { return change.kind == Change::Kind::opaque; };
  if (std::ranges::all_of(findings.changes, is_opaque)) return Kind::opaque_file_differs;
  Findings coarse = beside_plain(run).findings(true);
  coarse.keep_only_changes_in(findings);
  return std::ranges::all_of(coarse.changes, is_opaque) ? Kind::tiny_numbers_differ
                                                        : Kind::different;
}

}  // namespace toporank
