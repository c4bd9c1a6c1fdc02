#include "pmpi/record/recording_writer.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/layout_file.hpp"
#include "io/output_files.hpp"
#include "model/text.hpp"
#include "pmpi/record/traffic_counter.hpp"
#include "runtime/locate.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// Takes the rows one by one, so that the root never holds the matrix.
class MatrixWriter {
 public:
  MatrixWriter(const fs::path& path, int ranks, const std::vector<Edge>& fetches)
      : file_(path), ranks_(ranks) {
    for (const Edge& edge : fetches) fetched_from_[edge.from][edge.to] += edge.weight;
    file_.write(header());
  }

  void add_row(int row, const std::vector<Edge>& sent) {
    std::map<int, Weight> columns = std::move(fetched_from_[row]);
    fetched_from_.erase(row);
    for (const Edge& edge : sent) columns[edge.to] += edge.weight;
    for (const auto& [column, bytes] : columns) {
      file_.write(fmt::format("{} {} {}\n", row + 1, column + 1, bytes));
      total_ += static_cast<double>(bytes);
      ++entries_;
    }
  }

  StagedFile& close() {
    file_.overwrite_start(header());
    file_.close();
    return file_;
  }
  double total() const { return total_; }

 private:
  /// Always of one length, to be written again when the count is known.
  std::string header() const {
    const std::string size = fmt::format("{0} {0} {1}", ranks_, entries_);
    return fmt::format(
        "%%MatrixMarket matrix coordinate integer general\n"
        "% Bytes from row to column; rank r of MPI_COMM_WORLD is index r + 1.{:{}}\n{}\n",
        "", 48 - size.size(), size);
  }

  StagedFile file_;
  int ranks_;
  std::map<int, std::map<int, Weight>> fetched_from_;
  std::int64_t entries_ = 0;
  double total_ = 0;
};

/// Replaces the folder's recording. An earlier one moves into a subfolder, and back on a failure.
void publish(const fs::path& folder, StagedFile& traffic, StagedFile& ranks) {
  fs::path earlier;
  for (int n = 1; earlier.empty() || fs::exists(earlier); ++n)
    earlier = folder / fmt::format("earlier.{}", n);
  std::vector<const char*> moved;
  try {
    for (const char* name : {traffic_file_name, ranks_file_name}) {
      if (!fs::is_regular_file(folder / name)) continue;
      fs::create_directory(earlier);
      fs::rename(folder / name, earlier / name);
      moved.push_back(name);
    }
    ranks.commit();
    traffic.commit();
  } catch (const std::exception&) {
    for (const char* name : moved) fs::rename(earlier / name, folder / name);
    throw;
  }
}

/// The root asks each rank in turn. After a failure it still takes their rows, so that none waits.
void stream_rows(const Channel& world, const std::vector<Edge>& own,
                 std::optional<MatrixWriter>& writer) {
  std::vector<Edge> row;
  const std::int64_t own_bytes = std::ssize(own) * std::int64_t{sizeof(Edge)};
  std::int64_t widest = std::ssize(own);
  world.reduce({&widest, 1}, MPI_MAX);
  world.together(Phase::gather, [&] { row.reserve(world.is_root() ? widest : 0); });
  std::exception_ptr failure;
  if (!world.is_root()) {
    std::int64_t turn = 0;
    world.transfer(nullptr, 0, 0, &turn, 1, 0, MPI_INT64_T);
    world.transfer(&own_bytes, 1, 0, nullptr, 0, 0, MPI_INT64_T);
    world.transfer(own.data(), own_bytes, 0, nullptr, 0, 0, MPI_BYTE);
  }
  for (int rank = 0; world.is_root() && rank < world.size(); ++rank) {
    if (rank > 0) {
      const std::int64_t bytes = world.exchange_number(rank, rank, rank);
      row.resize(bytes / sizeof(Edge));
      world.transfer(nullptr, 0, rank, row.data(), bytes, rank, MPI_BYTE);
    }
    try {
      if (!failure) writer->add_row(rank, rank == 0 ? own : row);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  world.together(Phase::gather, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace

void prepare_recording(const fs::path& folder) {
  make_folder(folder);
  const StagedFile probe(folder / traffic_file_name);
}

double write_recording(const Channel& world, const fs::path& folder) {
  traffic_counter::Counts counts;
  world.together(Phase::gather, [&] { counts = traffic_counter::stop(); });
  const RankLayout layout = locate(world, true);
  const std::vector<Edge> fetches = world.gather<Edge>(Phase::gather, counts.fetched);
  std::optional<MatrixWriter> writer;
  world.together(Phase::gather, [&] {
    if (world.is_root()) writer.emplace(folder / traffic_file_name, world.size(), fetches);
  });
  stream_rows(world, counts.sent, writer);
  world.together(Phase::gather, [&] {
    if (!world.is_root()) return;
    StagedFile ranks(folder / ranks_file_name);
    ranks.write(ranks_file_text(layout));
    ranks.close();
    publish(folder, writer->close(), ranks);
  });
  return writer ? writer->total() : 0;
}

}  // namespace toporank
