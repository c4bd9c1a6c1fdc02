#include "formats/graph_file.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "model/text.hpp"

namespace toporank {
namespace {

using Reader = std::function<GraphFile(const std::string& path, const std::string& columns)>;

struct Format {
  std::string name;
  std::vector<std::string> extensions;
  Reader read;
};

Reader of_file(GraphFile (*read)(const TextFile&)) {
  return [read](const std::string& path, const std::string&) { return read(TextFile::read(path)); };
}

Reader of_table(TableKind kind) {
  return [kind](const std::string& path, const std::string& columns) {
    if (lower(path).ends_with(".npy")) return read_npy(input_name(path), read_bytes(path), kind);
    return read_table(TextFile::read(path), kind, columns);
  };
}

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {"mtx", {".mtx", ".mm"}, of_file(read_matrix_market)},
      {"metis", {".graph", ".mgraph", ".metis"}, of_file(read_metis)},
      {"scotch", {".grf"}, of_file(read_scotch)},
      {"csv", {".csv", ".tsv", ".txt", ".dat"}, of_table(TableKind::either)},
      {"edges", {".edges", ".el"}, of_table(TableKind::edges)},
      {"npy",
       {".npy"},
       [](const std::string& path, const std::string&) {
         return read_npy(input_name(path), read_bytes(path), TableKind::either);
       }},
      {"treematch", {".mat"}, of_table(TableKind::matrix)},
      {"dense", {}, of_table(TableKind::dense)},
      {"dense-reversed", {}, of_table(TableKind::dense_reversed)},
      {"prof",
       {".prof"},
       [](const std::string& path, const std::string&) {
         return read_monitoring(monitoring_files(path));
       }},
  };
  return all;
}

}  // namespace

std::vector<std::string> graph_format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return names;
}

GraphFile read_graph(const std::string& path, const std::string& format,
                     const std::string& columns) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_set = fs::is_directory(path, ignored) ||
                      (!fs::exists(path, ignored) && fs::exists(path + ".0.prof", ignored));
  const std::string extension = is_set ? ".prof" : lower(fs::path(path).extension().string());
  for (const Format& candidate : formats()) {
    const auto& known = candidate.extensions;
    if (format.empty() ? std::count(known.begin(), known.end(), extension) > 0
                       : lower(format) == candidate.name) {
      GraphFile file = candidate.read(path, columns);
      if (!columns.empty() && file.format != "edge list")
        fail(Fault::usage, "--columns is for a list of edges, and {} is not one", printable(path));
      return file;
    }
  }
  if (format.empty()) {
    // Pipes have no extension, and Matrix Market alone says what it is.
    const TextFile file = TextFile::read(path);
    if (lower(file.text().substr(0, 14)) == "%%matrixmarket") return read_matrix_market(file);
  }
  fail(Fault::usage, "{}: {}; give --graph-format as one of {}", printable(path),
       format.empty() ? "the name does not tell the format" : excerpt(format) + " is no format",
       join(graph_format_names(), ", "));
}

}  // namespace toporank
