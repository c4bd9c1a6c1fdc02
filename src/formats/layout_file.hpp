#pragma once

#include <optional>
#include <string>

#include "io/text_file.hpp"
#include "model/binding.hpp"

/// The stored JSON files. Users keep them, so a change of meaning needs a new version, and
/// every earlier version must still be read.
namespace toporank {

/// The files of a recording, inside its folder.
inline constexpr const char* traffic_file_name = "traffic.mtx";
inline constexpr const char* messages_file_name = "messages.mtx";
inline constexpr const char* run_file_name = "run.txt";
inline constexpr const char* ranks_file_name = "ranks.json";

std::string ranks_file_text(const RankLayout& layout);
RankLayout read_ranks_file(const TextFile& file);

/// Where the advisor put the ranks, and where they would have been. Both have the same nodes.
struct AdviceFile {
  RankLayout baseline;
  RankLayout advised;
  /// The share of the off-node traffic that it was to save. The first release did not store this.
  std::optional<double> saving{};
  std::string launcher{};         ///< The format of the file that it was written with,
  std::uint64_t file_digest = 0;  ///< and that file's digest().
};
inline constexpr const char* advice_suffix = ".advice.json";
std::string advice_file_text(const AdviceFile& advice);
AdviceFile read_advice_file(const TextFile& file);

/// An order of MPI_COMM_WORLD, or the lack of one, as a profile folder caches it.
struct PlacementFile {
  RankLayout layout;           ///< By launch rank.
  std::vector<int> new_rank;   ///< By launch rank; empty if no rank moves.
  double gain = 0;             ///< The share of the objective that it saved when it was planned.
  std::string reason;          ///< Why no rank moves, or what has held some back.
  std::vector<double> sketch;  ///< Of the traffic that it was planned for; empty for any traffic.
  bool is_tuned = false;       ///< It was chosen by timing the job, and so needs no predicted gain.
  bool is_held_by_classes = false;  ///< No rank moves, since the ranks were not started alike.
};
std::string placement_file_text(const PlacementFile& placement);
PlacementFile read_placement_file(const TextFile& file);

}  // namespace toporank
