#include "runs/run_file.hpp"

#include <algorithm>
#include <cmath>

#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Each version has only added kinds of lines and words, so one reader serves all.
constexpr int version = 2;

/// Far more than a run can count, and little enough that sums do not overflow.
constexpr Weight max_count = Weight{1} << 50;

/// A few bytes can name every rank, so a limit on the file does not limit the groups.
constexpr std::int64_t max_members = limits::edges / 4;

/// Words such as "5" and "0+4x8", which is eight numbers from 0 in steps of 4.
std::string as_series(const std::vector<int>& numbers) {
  std::string text;
  for (size_t first = 0, end = 0; first < numbers.size(); first = end) {
    const int step = first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 0;
    for (end = first + 1; end < numbers.size() && numbers[end] - numbers[end - 1] == step;) ++end;
    if (end - first < 3) end = first + 1;
    text += end - first == 1 ? fmt::format(" {}", numbers[first])
                             : fmt::format(" {}{:+}x{}", numbers[first], step, end - first);
  }
  return text;
}

/// The numbers of a `time` line, which are stored as whole multiples of their unit. A new one goes
/// last, and is zero in a file that ends its lines sooner.
void for_each_column(auto& of_rank, auto visit) {
  visit(of_rank.wall_seconds, "time", 1e-6, max_count);
  visit(of_rank.mpi_seconds, "time", 1e-6, max_count);
  visit(of_rank.cpus, "number of CPUs", 1, limits::cpus_per_node);
}

/// A name as one word, where a dash stands for none.
std::string as_word(const std::string& name) {
  std::string word = name.empty() ? "-" : printable(name);
  std::ranges::replace(word, ' ', '?');
  return word;
}

class RunReader {
 public:
  explicit RunReader(const TextFile& file) : file_(file), lines_(file) {}

  RunRecord read() && {
    if (!next_line() || take_word(rest_) != run_format_name)
      lines_.fail("it is not the record of a run");
    if (number("version", 1, INT32_MAX) > version) {
      file_.fail_at(
          lines_.number(),
          fmt::format("its version is not 1 to {}; a newer toporank may have written it", version),
          Fault::version);
    }
    if (!next_line() || take_word(rest_) != "ranks") lines_.fail("the number of ranks is missing");
    run_.header.ranks =
        static_cast<int>(lines_.size(take_word(rest_), "number of ranks", 1, limits::ranks));
    while (next_line()) {
      const std::string_view key = take_word(rest_);
      if (key == "end" && run_.header.moved > 0 &&
          run_.header.launch_nodes.size() != run_.header.nodes.size())
        lines_.fail("ranks have moved, but the nodes or the launch-nodes are missing");
      if (key == "end") return std::move(run_);
      if (!read_counts(key) && !read_header(key))
        lines_.fail("{} is not part of a run", excerpt(key));
      if (!trim(rest_).empty()) lines_.fail("{} is left over", excerpt(trim(rest_)));
    }
    lines_.fail("it is cut short");
  }

 private:
  bool next_line() {
    const bool has_line = lines_.next_content('#');
    rest_ = lines_.text();
    return has_line;
  }

  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most) {
    return lines_.integer(take_word(rest_), what, least, most);
  }
  int rank() { return static_cast<int>(number("rank", 0, run_.header.ranks - 1)); }
  Weight bytes() { return number("number of bytes", 0, limits::total_weight / 4); }
  std::string text() { return std::string(trim(std::exchange(rest_, {}))); }

  std::string name() {
    const std::string_view word = take_word(rest_);
    return std::string(word == "-" ? "" : word);
  }

  RankTime rank_time() {
    RankTime time{rank(), 0, 0, 0};
    for_each_column(
        time, [&]<class Value>(Value& value, const char* what, double unit, Weight most) {
          if (!trim(rest_).empty())
            value = static_cast<Value>(unit * static_cast<double>(number(what, 0, most)));
        });
    if (time.mpi_seconds > time.wall_seconds) lines_.fail("the time in MPI is longer than the run");
    return time;
  }

  int index_in(std::span<const char* const> names, std::string_view what) {
    const std::string_view word = take_word(rest_);
    const auto found = std::find(names.begin(), names.end(), word);
    if (found == names.end()) lines_.fail("{} is not {}", excerpt(word), what);
    return static_cast<int>(found - names.begin());
  }

  /// Of ranks or of nodes.
  std::vector<int> series() {
    const int last = run_.header.ranks - 1;
    std::vector<int> numbers;
    for (const std::string_view word : words(std::exchange(rest_, {}))) {
      const size_t sign = std::min(word.find_first_of("+-"), word.size());
      const size_t times = std::max(sign, std::min(word.find('x'), word.size()));
      const std::int64_t first = lines_.integer(word.substr(0, sign), "rank or node", 0, last);
      const bool is_one = sign == word.size();
      const std::int64_t step =
          is_one ? 0 : lines_.integer(word.substr(sign, times - sign), "step", -last, last);
      const std::int64_t count = is_one
                                     ? 1
                                     : lines_.integer(word.substr(std::min(times + 1, word.size())),
                                                      "length", 1, last + 1);
      const std::int64_t end = first + step * (count - 1);
      if (end < 0 || end > last || std::ssize(numbers) + count > last + 1 ||
          (listed_ += count) > max_members)
        lines_.fail("{} goes beyond the job's ranks", excerpt(word));
      for (int i = 0; i < count; ++i) numbers.push_back(static_cast<int>(first + step * i));
    }
    return numbers;
  }

  std::vector<int> nodes() {
    std::vector<int> all = series();
    if (std::ssize(all) != run_.header.ranks) lines_.fail("it does not give each rank a node");
    return all;
  }

  bool read_counts(std::string_view key) {
    RunCounts& counts = run_.counts;
    if (key == "flow") {
      counts.flows.push_back({rank(), rank(), bytes(), number("number of messages", 0, max_count)});
    } else if (key == "group") {
      counts.groups.push_back({series(), {}});
    } else if (key == "calls" && !counts.groups.empty()) {
      GroupCalls& group = counts.groups.back();
      group.calls.push_back({static_cast<Collective>(index_in(collective_names, "a collective")),
                             static_cast<int>(number("root", 0, std::ssize(group.members) - 1)),
                             number("number of calls", 1, max_count), bytes()});
      while (!trim(rest_).empty())
        group.calls.back().traits |= 1U << index_in(call_trait_names, "a trait of a call");
    } else if (key == "host") {
      counts.hosts.push_back({rank(), {name(), name(), name()}});
    } else if (key == "asked-for-nodes") {
      counts.asked_for_nodes = true;
    } else if (key == "time") {
      counts.times.push_back(rank_time());
    } else {
      return false;
    }
    return true;
  }

  bool read_header(std::string_view key) {
    RunHeader& header = run_.header;
    if (key == "collectives") {
      header.style =
          static_cast<CollectiveStyle>(index_in(collective_style_names, "a style of collectives"));
    } else if (key == "started") {
      header.started = number("date", 0, std::int64_t{1} << 37);
    } else if (key == "command") {
      header.command = text();
    } else if (key == "nodes") {
      header.nodes = nodes();
    } else if (key == "launch-nodes") {
      header.launch_nodes = nodes();
    } else if (key == "moved") {
      header.moved = static_cast<int>(number("number of ranks", 0, header.ranks));
    } else if (key == "trial") {
      header.placement_key = number("key", INT64_MIN, INT64_MAX);
      header.trial = text();
    } else {
      run_.is_partial |= key == "partial";
      run_.is_declared |= key == "declared";
      header.is_tuned |= key == "tuned";
      return key == "partial" || key == "declared" || key == "tuned";
    }
    return true;
  }

  const TextFile& file_;
  Lines lines_;
  std::string_view rest_;
  RunRecord run_;
  std::int64_t listed_ = 0;
};

}  // namespace

std::string lines_before_flows(const RunRecord& run) {
  const RunHeader& header = run.header;
  std::string text =
      fmt::format("{} {}\nranks {}\ncollectives {}\n", run_format_name, version, header.ranks,
                  collective_style_names[static_cast<int>(header.style)]);
  const auto out = std::back_inserter(text);
  if (run.is_partial) text += "partial\n";
  if (run.is_declared) text += "declared\n";
  if (header.started > 0) fmt::format_to(out, "started {}\n", header.started);
  if (!header.command.empty()) fmt::format_to(out, "command {}\n", printable(header.command));
  if (!header.nodes.empty()) fmt::format_to(out, "nodes{}\n", as_series(header.nodes));
  if (header.moved > 0)
    fmt::format_to(out, "moved {}\nlaunch-nodes{}\n", header.moved, as_series(header.launch_nodes));
  if (header.is_tuned) fmt::format_to(out, "tuned\n");
  if (!header.trial.empty())
    fmt::format_to(out, "trial {} {}\n", static_cast<std::int64_t>(header.placement_key),
                   printable(header.trial));
  if (run.counts.asked_for_nodes) text += "asked-for-nodes\n";
  for (const auto& [rank, node] : run.counts.hosts) {
    fmt::format_to(out, "host {} {} {} {}\n", rank, as_word(node.host), as_word(node.launcher_host),
                   as_word(node.switch_address));
  }
  for (const RankTime& time : run.counts.times) {
    fmt::format_to(out, "time {}", time.rank);
    for_each_column(time, [&](double value, const char* /*what*/, double unit, Weight /*most*/) {
      fmt::format_to(out, " {}", std::llround(value / unit));
    });
    text += '\n';
  }
  for (const GroupCalls& group : run.counts.groups) {
    fmt::format_to(out, "group{}\n", as_series(group.members));
    for (const Calls& calls : group.calls) {
      fmt::format_to(out, "calls {} {} {} {}", collective_names[static_cast<int>(calls.kind)],
                     calls.root, calls.count, calls.bytes);
      for (size_t bit = 0; bit < call_trait_names.size(); ++bit) {
        if ((calls.traits >> bit & 1) != 0) fmt::format_to(out, " {}", call_trait_names[bit]);
      }
      text += '\n';
    }
  }
  return text;
}

std::string flow_lines(std::span<const Flow> flows) {
  std::string text;
  for (const auto& [from, to, bytes, messages] : flows) {
    if (from != to)
      fmt::format_to(std::back_inserter(text), "flow {} {} {} {}\n", from, to, bytes, messages);
  }
  return text;
}

std::string run_file_text(const RunRecord& run) {
  return lines_before_flows(run) + flow_lines(run.counts.flows) + end_line;
}

RunRecord read_run_file(const TextFile& file) { return RunReader(file).read(); }

}  // namespace toporank
