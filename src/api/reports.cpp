#include <toporank/toporank.h>

#include <memory>

#include "api/entry.hpp"

namespace toporank {
namespace {

/// A report with the C view that points into it.
class StoredReport {
 public:
  explicit StoredReport(Report source) : report_(std::move(source)) {
    for (const LevelTraffic& level : report_.levels)
      levels_.push_back({level.name.c_str(), level.before, level.after});
    double seconds = 0;
    for (size_t i = 0; i < phase_names.size(); ++i) {
      phases_.push_back({phase_names[i], report_.phase_seconds[i]});
      seconds += report_.phase_seconds[i];
    }
    const auto figures = [](const Figures& f) {
      return toporank_figures{f.cost, f.off_node, f.busiest_load, f.busiest_host.c_str()};
    };
    view_ = {.size = static_cast<int>(report_.new_rank.size()),
             .new_rank = report_.new_rank.data(),
             .old_rank = report_.old_rank.data(),
             .moved = report_.moved,
             .reason = report_.reason.c_str(),
             .mapper = report_.mapper.c_str(),
             .machine = report_.machine.c_str(),
             .before = figures(report_.before),
             .after = figures(report_.after),
             .level_count = static_cast<int>(levels_.size()),
             .levels = levels_.data(),
             .seconds = seconds,
             .phase_count = static_cast<int>(phases_.size()),
             .phases = phases_.data(),
             .mapping_cpu_seconds = report_.mapping_cpu_seconds,
             .mapping_path_seconds = report_.mapping_path_seconds};
  }
  StoredReport(const StoredReport&) = delete;
  StoredReport& operator=(const StoredReport&) = delete;

  const Report& report() const { return report_; }
  const toporank_report* view() const { return &view_; }

 private:
  Report report_;
  std::vector<toporank_level> levels_;
  std::vector<toporank_phase> phases_;
  toporank_report view_{};
};

/// The attribute's value. Duplicates of a communicator share one report.
using Share = std::shared_ptr<const StoredReport>;

int report_key() {
  static const int key = [] {
    const auto copy = [](MPI_Comm, int, void*, void* value, void* copied, int* flag) {
      auto* share = new (std::nothrow) Share(*static_cast<Share*>(value));
      *static_cast<void**>(copied) = share;
      *flag = 1;
      return share ? MPI_SUCCESS : MPI_ERR_NO_MEM;
    };
    const auto drop = [](MPI_Comm, int, void* value, void*) {
      delete static_cast<Share*>(value);
      return MPI_SUCCESS;
    };
    int created = MPI_KEYVAL_INVALID;
    check(PMPI_Comm_create_keyval(copy, drop, &created, nullptr));
    return created;
  }();
  return key;
}

const StoredReport& stored_report(MPI_Comm comm) {
  Share* share = nullptr;
  int found = 0;
  if (comm != MPI_COMM_NULL) check(PMPI_Comm_get_attr(comm, report_key(), &share, &found));
  if (!found) throw MpiFailure(MPI_ERR_COMM, "this communicator was not made by a toporank_ call");
  return **share;
}

}  // namespace

void attach_report(MPI_Comm comm, const Report& report) {
  check(PMPI_Comm_set_attr(comm, report_key(), new Share(std::make_shared<StoredReport>(report))));
}

const Report& report_of(MPI_Comm comm) { return stored_report(comm).report(); }

}  // namespace toporank

int toporank_get_report(MPI_Comm comm, const toporank_report** report) {
  return toporank::as_status([&] {
    toporank::require(report, "the result's pointer is null");
    *report = toporank::stored_report(comm).view();
  });
}

int toporank_get_figure(MPI_Comm comm, const char* name, double* value) {
  using namespace toporank;
  return as_status([&] {
    require(name && value, "the name or the result's pointer is null");
    const Report& report = report_of(comm);
    const std::string_view wanted = name;
    require(wanted == "speedup" || wanted == "least_speedup",
            "the figures are speedup and least_speedup");
    *value = wanted == "speedup" ? report.speedup : report.least_speedup;
  });
}
