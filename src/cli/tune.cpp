// `toporank tune`: chooses a placement by timing the job.
#include <nlohmann/json.hpp>

#include <random>

#include "cli/result_check.hpp"
#include "cli/summary.hpp"
#include "cli/trial_runner.hpp"
#include "io/job_protocol.h"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/choice.hpp"
#include "runs/job_folder.hpp"
#include "runs/trials.hpp"

namespace toporank {
namespace {

/// One order of the ranks that is being timed.
struct Entrant {
  int candidate;
  std::optional<PlacementFile> placement{};  ///< None for launch order.
  Timings timings{};
  double off_node = 0;

  const char* name() const { return candidates()[candidate].name; }
};

/// Ends the tuning, since a job whose results depend on one order cannot be trusted with another.
struct ResultsDiffer {
  std::string report;
};

class Tuner {
 public:
  Tuner(const RunFlags& run, const TrialFlags& flags, const Options& options)
      : options_(options),
        runner_(run, flags, options),
        check_(flags, ResultCheck::repeats_of_a_world,
               [this] { return launch(0, "checking the results, launch order"); }) {
    const std::vector<std::string> known = runner_.command_in_profile();
    const auto [given, respelt] = std::ranges::mismatch(run.command, known);
    if (given != run.command.end())
      fmt::print(stderr, "toporank: the choice will hold for a launch that has {} in place of {}\n",
                 excerpt(*respelt), excerpt(*given));
  }
  ~Tuner() {
    for (int candidate = 0; job_ && candidate < std::ssize(candidates()); ++candidate)
      job_->drop_trial(Trial{tuning_, candidate}.key_for(last_.header.placement_key));
  }
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;

  /// The first round also plans the candidates, and leaves out those that are nothing new.
  void enter_candidates() {
    check_.add_plain(launch(0, "learning the traffic"));
    for (int candidate = 0; candidate < std::ssize(candidates()); ++candidate) {
      Entrant entrant{candidate};
      time(entrant, 1);
      entrant.placement = placement_of(candidate);
      if (entrant.placement) any_placement_ = entrant.placement;
      if (candidate > 0 && last_.header.moved == 0) {
        reason_ = closing_line_;
        // Nothing was planned, so something keeps the job from being placed at all.
        if (!entrant.placement) return;
        continue;
      }
      const bool is_new =
          std::none_of(entrants_.begin(), entrants_.end(), [&](const Entrant& other) {
            return other.placement && other.placement->new_rank == entrant.placement->new_rank;
          });
      if (is_new) entrants_.push_back(std::move(entrant));
    }
  }

  /// Each round begins with another entrant, so that a drift in the machine's speed favours none.
  void time_round(int round) {
    for (size_t i = 0; entrants_.size() > 1 && i < entrants_.size(); ++i)
      time(entrants_[(i + round) % entrants_.size()], round);
  }

  const Entrant& winner() const {
    const Entrant* best = &entrants_.front();
    for (const Entrant& entrant : entrants_) {
      if (entrant.timings.beats(entrants_.front().timings, options_.min_gain) &&
          entrant.timings.median() < best->timings.median())
        best = &entrant;
    }
    return *best;
  }

  void keep_winner() const {
    if (entrants_.size() == 1) return;
    if (winner().placement) {
      keep(*winner().placement);
      job_->lift_hold();
      return;
    }
    keep_launch_order(*any_placement_,
                      "toporank tune has found no order that is faster than launch order");
  }

  std::string verdict() const {
    if (entrants_.size() == 1) return "there is nothing to compare, since the job is " + reason_;
    if (!winner().placement)
      return "launch order is kept: no placement is faster by more than the noise";
    return fmt::format(
        "'{}' is kept for toporank place: it is {:.2f} times as fast as launch order",
        winner().name(), speedup_of(winner()));
  }

  double speedup_of(const Entrant& entrant) const {
    return entrants_.front().timings.median() / entrant.timings.median();
  }
  const std::vector<Entrant>& entrants() const { return entrants_; }

 private:
  std::optional<PlacementFile> placement_of(int candidate) {
    return job_->placement(Trial{tuning_, candidate}.key_for(last_.header.placement_key),
                           JobFolder::Shelf::trial);
  }

  void keep(PlacementFile kept) const {
    kept.is_tuned = true;
    kept.sketch = sketch_of(options_.workload.given()
                                ? load_traffic_for(last_.header.ranks, options_.workload)
                                : traffic_of(last_, last_.launch_nodes()));
    job_->keep_placement(last_.header.placement_key, kept);
  }

  /// `other` is for its layout.
  void keep_launch_order(PlacementFile other, const char* reason) const {
    other.new_rank.clear();
    other.reason = reason;
    keep(std::move(other));
  }

  [[noreturn]] void fail_for(int candidate, const ObservedRun& run) {
    fmt::print(stderr, "failed\n{}{}", *run.outputs.at("standard output").content, run.child.err);
    const std::string failure = run.child.timed_out || run.child.status == 0
                                    ? run.failure()
                                    : fmt::format("ended with status {}", run.child.status);
    const auto placement = candidate > 0 ? placement_of(candidate) : std::nullopt;
    if (!placement || placement->new_rank.empty()) fail(Fault::input, "the job {}", failure);
    job_->set_hold(Hold::failed);
    fail(Fault::input,
         "the job {} when placed, but not in launch order; launch order is kept for toporank place",
         failure);
  }

  void time(Entrant& entrant, int round) {
    ObservedRun run = launch(entrant.candidate, fmt::format("round {}, {}", round, entrant.name()));
    entrant.timings.seconds.push_back(last_.wall_seconds());
    const RunHeader& header = last_.header;
    entrant.off_node = wire_load(last_, header.nodes, last_.launch_nodes()).total;
    if (entrant.candidate == 0) {
      check_.add_plain(std::move(run));
    } else if (header.moved > 0) {
      check_results(entrant, std::move(run));
    }
  }

  void check_results(const Entrant& entrant, ObservedRun run) {
    const Judgement judgement = check_.judge(std::move(run), [&] {
      return launch(entrant.candidate, fmt::format("checking the results, {}", entrant.name()));
    });
    if (judgement.kind == Judgement::Kind::same) return;
    job_->set_hold(Hold::differs);
    throw ResultsDiffer{
        fmt::format("toporank: the job's results differ when it is placed for '{}'; launch order "
                    "is kept for toporank place\n{}",
                    entrant.name(), judgement.evidence())};
  }

  /// Returns only a run that has succeeded.
  ObservedRun launch(int candidate, const std::string& activity) {
    fmt::print(stderr, "toporank: {}: ", activity);
    const Trial trial{tuning_, candidate, launches_++};
    const TrialRunner::Variables variables{{TOPORANK_TRIAL_VARIABLE, trial.text()},
                                           {option_named("verbose").variable(), "1"}};
    ObservedRun run =
        candidate == 0 ? runner_.run_plain(variables) : runner_.run_changed(variables);
    if (!run.succeeded()) fail_for(candidate, run);
    closing_line_ = run.own_lines.empty()
                        ? "it did not reach MPI_Finalize, or no rank loaded the drop-in"
                        : run.own_lines.back();
    find_run(trial);
    fmt::print(stderr, "{:.3f} s\n", last_.wall_seconds());
    runner_.warn_of_changes_to_original();
    return run;
  }

  void find_run(const Trial& trial) {
    int found = 0;
    for (JobFolder& job : JobFolder::all_in(options_.profile)) {
      for (RunRecord& run : job.recent_runs()) {
        if (run.header.trial != trial.text() || run.is_partial) continue;
        last_ = std::move(run);
        job_ = job;
        ++found;
      }
    }
    if (found != 1) fmt::print(stderr, "failed\n");
    if (found == 0)
      fail(Fault::input, "the job has left no run in {}: {}", printable(options_.profile),
           printable(closing_line_));
    if (found > 1) fail(Fault::usage, "the command starts {} MPI jobs; tune one at a time", found);
  }

  const Options& options_;
  TrialRunner runner_;
  ResultCheck check_;
  int launches_ = 0;
  std::uint32_t tuning_ = std::random_device()();
  std::vector<Entrant> entrants_;  ///< Launch order first.
  std::optional<PlacementFile> any_placement_;
  std::optional<JobFolder> job_;
  RunRecord last_;
  std::string closing_line_;
  std::string reason_;  ///< Why a candidate moved no rank.
};

void print(const Tuner& tuner, bool as_json) {
  constexpr const char* layout = "{:<28}{:>10}{:>10}{:>10}{:>10}{:>12}\n";
  std::string text =
      fmt::format(layout, "Order", "Median s", "Least s", "Most s", "Speed-up", "Off node");
  Json orders = Json::array();
  for (const Entrant& entrant : tuner.entrants()) {
    const std::vector<double>& seconds = entrant.timings.seconds;
    const auto [least, most] = std::minmax_element(seconds.begin(), seconds.end());
    const auto shown = [](double value) { return fmt::format("{:.3f}", value); };
    text += fmt::format(layout, entrant.name(), shown(entrant.timings.median()), shown(*least),
                        shown(*most), fmt::format("{:.2f}", tuner.speedup_of(entrant)),
                        byte_amount(entrant.off_node));
    orders.push_back({{"name", entrant.name()},
                      {"seconds", seconds},
                      {"median", entrant.timings.median()},
                      {"speedup", tuner.speedup_of(entrant)},
                      {"off_node", std::llround(entrant.off_node)}});
  }
  const Json json{
      {"orders", orders}, {"kept", tuner.winner().name()}, {"verdict", tuner.verdict()}};
  fmt::print("{}", as_json ? json_text(json)
                           : fmt::format("{}\nVerdict  {}\n", text, printable(tuner.verdict())));
}

}  // namespace

int tune_command(const RunFlags& run, const TrialFlags& trials, const TuneFlags& flags,
                 const Options& options) try {
  check_launch(run);
  if (!options.has_profile())
    fail(Fault::usage, "tune keeps its choice in the profile, which is none");
  Tuner tuner(run, trials, options);
  tuner.enter_candidates();
  if (const size_t orders = tuner.entrants().size(); orders > 1)
    fmt::print(stderr, "toporank: {} different orders, so {} runs remain\n", orders,
               orders * (flags.rounds - 1));
  for (int round = 2; round <= flags.rounds; ++round) tuner.time_round(round);
  tuner.keep_winner();
  print(tuner, flags.json);
  return exit_ok;
} catch (const ResultsDiffer& refusal) {
  fmt::print(stderr, "{}", refusal.report);
  return exit_mismatch;
}

}  // namespace toporank
