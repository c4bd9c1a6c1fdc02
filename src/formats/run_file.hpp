#pragma once

#include <string>

#include "io/text_file.hpp"
#include "model/run_record.hpp"

/// A run as lines of text; docs/formats.md describes them. Users keep these files, so a change of
/// meaning needs a new version.
namespace toporank {

std::string run_file_text(const RunRecord& run);
RunRecord read_run_file(const TextFile& file);

}  // namespace toporank
