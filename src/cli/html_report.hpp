#pragma once

#include <string>
#include <vector>

#include "cli/summary.hpp"

namespace toporank {

struct Outcome {
  std::string verdict;
  std::string launch;
  std::vector<std::string> notes;
};

/// One page that needs no network and no script, of bounded size whatever the rank count.
std::string report_html(const Summary& summary, const Outcome& outcome);

}  // namespace toporank
