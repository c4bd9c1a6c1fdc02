#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace toporank {

/// Expands Slurm's notation, such as "n[008-010,12],r[1-2]n[1-2]", in the order given.
std::vector<std::string> expand_host_list(std::string_view list);

/// Expands Slurm's "2(x3),1" to 2, 2, 2, 1.
std::vector<int> expand_counts(std::string_view counts);

std::string own_host_name();

/// Up to the first dot, unless it is an address.
std::string_view short_name(std::string_view host);

}  // namespace toporank
