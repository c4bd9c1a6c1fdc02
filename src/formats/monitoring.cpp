// The .prof files of Open MPI's monitoring component, one for each rank.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "formats/edge_collector.hpp"
#include "io/folders.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"
#include "model/traffic.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// Splits "run.12.prof" into "run" and 12; the rank is -1 for another name.
std::pair<std::string, int> prefix_and_rank(const fs::path& path) {
  const std::string rank = path.stem().extension().string();
  if (lower(path.extension().string()) != ".prof" || rank.empty()) return {path.filename(), -1};
  return {path.stem().stem(), parse_number<int>(rank.substr(1)).value_or(-1)};
}

}  // namespace

std::vector<TextFile> monitoring_files(const std::string& path) {
  std::error_code error;
  const bool is_folder = fs::is_directory(path, error);
  const auto [prefix, named_rank] = prefix_and_rank(path);
  if (!is_folder && named_rank < 0 && (path == "-" || fs::exists(path, error))) {
    return {TextFile::read(path)};  // The files of a set joined into one.
  }
  const fs::path folder = is_folder ? fs::path(path) : fs::path(path).parent_path();
  std::map<int, fs::path> found;
  std::set<std::string> prefixes;
  for (const fs::path& entry : entries_of(folder.empty() ? "." : folder)) {
    const auto [name, rank] = prefix_and_rank(entry);
    if (rank < 0 || (!is_folder && name != prefix)) continue;
    prefixes.insert(name);
    found[rank] = folder / entry.filename();
  }
  if (prefixes.size() != 1) {
    fail(Fault::input, "{}: found {} sets of NAME.RANK.prof files, where one is needed",
         printable(path), prefixes.size());
  }
  std::vector<TextFile> files;
  for (const auto& [rank, file] : found) {
    if (rank != std::ssize(files)) {
      fail(Fault::input, "{}: the file of rank {} is missing", printable(path), files.size());
    }
    files.push_back(TextFile::read(file));
  }
  return files;
}

GraphFile read_monitoring(const std::vector<TextFile>& files) {
  std::int64_t ranks = 0;
  for (const TextFile& file : files) {
    std::int64_t begun = 0;
    std::int64_t ended = 0;
    Lines lines(file);
    while (lines.next()) {
      begun += upper(lines.text()) == "# POINT TO POINT";
      ended += upper(lines.text()) == "# COLLECTIVES";
    }
    if (begun == 0)
      file.fail_at(1, "there is no '# POINT TO POINT': this is not monitoring output");
    if (ended < begun) lines.fail("the file is cut short before '# COLLECTIVES'");
    ranks += begun;
  }

  EdgeCollector edges;
  EdgeCollector on_the_wire;
  for (const TextFile& file : files) {
    Lines lines(file);
    while (lines.next_content('#')) {
      std::string_view rest = lines.text();
      const std::string kind = upper(take_word(rest));
      const std::string_view first = take_word(rest);
      if (kind == "D" && first == "MPI_COMM_WORLD") {
        const auto members = std::count(rest.begin(), rest.end(), ',') + 1;
        if (members != ranks)
          lines.fail("the job had {} ranks, but {} have a file", members, ranks);
      }
      // C rows restate the collectives whose messages the I rows count.
      if (kind == "C" || kind == "D" || kind == "O2A" || kind == "A2O" || kind == "A2A") continue;
      if (kind != "E" && kind != "I" && kind != "S" && kind != "R") {
        lines.fail("{} is not a kind of monitoring row", excerpt(kind));
      }
      const std::int64_t from = lines.integer(first, "rank", 0, ranks - 1);
      const std::int64_t to = lines.integer(take_word(rest), "peer", 0, ranks - 1);
      const std::string_view bytes = take_word(rest);
      edges.add(lines, from, to, bytes);
      on_the_wire.add(lines, from, to, bytes);
      if (lower(take_word(rest)) != "bytes") lines.fail("the row is cut short before 'bytes'");
      const std::int64_t messages = lines.integer(take_word(rest), "number of messages", 0,
                                                  limits::total_weight / bytes_per_message);
      on_the_wire.add(lines, from, to, std::to_string(messages * bytes_per_message));
    }
  }
  GraphFile file = edges.finish(ranks, "Open MPI monitoring", Direction::known);
  file.on_the_wire = on_the_wire.finish(ranks, "", Direction::known).graph;
  file.bytes_per_weight = 1;
  return file;
}

}  // namespace toporank
