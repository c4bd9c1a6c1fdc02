#pragma once

#include <span>
#include <string>

#include "io/text_file.hpp"
#include "model/run_record.hpp"

/// The one stored form of a run, or of some ranks' share of one: lines of text, which
/// docs/formats.md describes. Users keep these files, so a change of meaning needs a new version.
namespace toporank {

/// The first word of the file.
inline constexpr std::string_view run_format_name = "toporank-run";

std::string run_file_text(const RunRecord& run);
RunRecord read_run_file(const TextFile& file);

/// The three parts of run_file_text(), for a writer that cannot hold all flows at once.
/// @{
std::string lines_before_flows(const RunRecord& run);
std::string flow_lines(std::span<const Flow> flows);
inline constexpr const char* end_line = "end\n";
/// @}

}  // namespace toporank
