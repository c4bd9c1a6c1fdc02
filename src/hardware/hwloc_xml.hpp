#pragma once

#include <string>

#include "io/text_file.hpp"

namespace toporank {

/// The file as hwloc's built-in reader needs it: from the root element on, without comments or CRs.
/// That reader trusts its input and crashes on a damaged file, so such a file fails here.
std::string checked_hwloc_xml(const TextFile& file);

}  // namespace toporank
