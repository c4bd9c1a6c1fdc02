#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/text_file.hpp"
#include "model/graph.hpp"

namespace toporank {

struct GraphFile {
  Graph graph;
  double unit = 1;  ///< The file's value of a weight of one: not 1 if it has fractions.
  std::string format;
  std::optional<Graph> on_the_wire{};  ///< As for Traffic, if the file counts messages.
  double bytes_per_weight = 0;         ///< In the file's own weights; zero if it does not tell.
  std::string reading{};               ///< Which columns or labels were used.
  std::string question{};  ///< What the user must answer before the graph can be trusted.
};

/// Reads a graph in the named format, or if that is empty in the one of its extension.
GraphFile read_graph(const std::string& path, const std::string& format,
                     const std::string& columns = "");

/// The names that read_graph() takes.
std::vector<std::string> graph_format_names();

/// One reader for each format; docs/formats.md describes them.
/// @{
GraphFile read_matrix_market(const TextFile& file);
GraphFile read_metis(const TextFile& file);
GraphFile read_scotch(const TextFile& file);

/// A `matrix` may be either way up.
enum class TableKind { either, edges, matrix, dense, dense_reversed };
/// `columns` is the value of that option.
GraphFile read_table(const TextFile& file, TableKind kind, std::string_view columns = "");

inline constexpr std::string_view npy_magic = "\x93NUMPY";
GraphFile read_npy(const std::string& name, std::string_view bytes, TableKind kind);

/// The files of all ranks, in any order.
GraphFile read_monitoring(const std::vector<TextFile>& files);
/// `path` is any one file of the set, its prefix, or a folder that holds one set.
std::vector<TextFile> monitoring_files(const std::string& path);
/// @}

}  // namespace toporank
