#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/layout_file.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// What a profile folder keeps at most. The oldest goes first.
struct ProfileLimits {
  size_t runs = 3;        ///< Of one job.
  size_t placements = 8;  ///< Of one job.
  size_t jobs = 64;
  std::uintmax_t bytes = 256 << 20;  ///< Only the newest job alone may pass this.
};

/// One job's part of a profile folder: the traffic of its last runs, and its cached placements.
/// Every file appears whole and is never changed, so jobs that share a folder need no lock.
class JobFolder {
 public:
  /// `key` is a digest of the job's programs and arguments.
  JobFolder(const std::filesystem::path& profile, std::string_view program, int ranks,
            std::uint64_t key, ProfileLimits limits = {});

  /// Newest first. A damaged file is removed, and named in damage().
  std::vector<Traffic> recent_runs();
  void add_run(std::span<const Edge> traffic) const;

  /// `key` is a digest of all but the traffic that the placement depends on.
  std::optional<PlacementFile> placement(std::uint64_t key);
  void keep_placement(std::uint64_t key, const PlacementFile& placement) const;

  /// What was wrong with the last damaged file, or nothing.
  const std::string& damage() const { return damage_; }

 private:
  template <class Read>
  auto read_or_discard(const std::filesystem::path& path, Read read);
  void store(const std::string& name, std::string_view text) const;
  void trim() const;

  std::filesystem::path folder_;
  int ranks_;
  ProfileLimits limits_;
  std::string damage_;
};

}  // namespace toporank
