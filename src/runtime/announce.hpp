#pragma once

#include <string_view>

#include "model/options.hpp"
#include "runtime/decision.hpp"

/// The lines on stderr. The caller decides which rank speaks; these keep it from saying too much.
namespace toporank {

/// One line that starts with "toporank:", written in one piece.
void say(std::string_view text);

/// Says `context` and `problem`, unless this process has told of that problem before.
void announce_problem(const Options& options, std::string_view context, std::string_view problem);

/// `report` describes what was done, or in mode=advise what would have been.
void announce_decision(const Options& options, std::string_view call, const Decision& report);

/// Says once why no rank moves, where announce_decision() is silent about that.
void announce_first_standstill(const Options& options, std::string_view call,
                               const Decision& report);

/// Tells a program that is not declared what it would gain, and what `declaration` to make.
void announce_missed_gain(const Options& options, std::string_view call, const Decision& report,
                          std::string_view declaration);

}  // namespace toporank
