#pragma once

#include <string_view>

#include "model/options.hpp"
#include "runtime/report.hpp"

/// The lines on stderr. The caller decides which rank speaks; these keep it from saying too much.
namespace toporank {

/// One line that starts with "toporank:", written in one piece.
void say(std::string_view text);

/// Before MPI_Abort, at which launchers drop what they have not yet passed on.
void let_launcher_pass_on_output();

/// Says `context` and `problem`, unless this process has told of that problem before.
void announce_problem(const Options& options, std::string_view context, std::string_view problem);

/// `report` describes what was done, or in mode=advise what would have been.
void announce_report(const Options& options, std::string_view call, const Report& report,
                     bool tells_of_no_move);

}  // namespace toporank
