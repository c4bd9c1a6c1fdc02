#include "hardware/host_files.hpp"

#include <algorithm>
#include <unordered_map>

#include "hardware/host_list.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

class HostTally {
 public:
  void add(const std::string& name, int slots) {
    const auto [entry, is_new] = index_.try_emplace(name, hosts_.size());
    total_ += std::max(1, slots);
    if (index_.size() > limits::hosts || total_ > limits::ranks) {
      fail(Fault::limit, "more than the limit of {} hosts or {} slots", limits::hosts,
           limits::ranks);
    }
    if (is_new) return hosts_.push_back({name, slots});
    int& known = hosts_[entry->second].slots;
    known = std::max(1, known) + std::max(1, slots);
  }

  /// Beside hosts that are listed several times, one that is listed once has one slot.
  std::vector<Host> hosts(bool counts_by_repeating) && {
    const bool repeats = total_ > std::ssize(hosts_);
    for (Host& host : hosts_) {
      if (counts_by_repeating && repeats) host.slots = std::max(1, host.slots);
    }
    return std::move(hosts_);
  }

 private:
  std::vector<Host> hosts_;
  std::unordered_map<std::string, size_t> index_;
  std::int64_t total_ = 0;
};

int slot_count(std::string_view text) {
  const double count = parse_number<double>(text).value_or(0);
  if (count > limits::ranks) {
    fail(Fault::limit, "{} slots are more than the limit of {}", excerpt(text), limits::ranks);
  }
  const int slots = parse_number<int>(text).value_or(0);
  if (slots < 1) fail(Fault::input, "{} is not a count of slots", excerpt(text));
  return slots;
}

/// "name" or "name:count".
Host parse_entry(std::string_view entry) {
  const size_t colon = entry.find(':');
  if (colon == 0) fail(Fault::input, "{} has no host name", excerpt(entry));
  return {std::string(entry.substr(0, colon)),
          colon == std::string_view::npos ? 0 : slot_count(entry.substr(colon + 1))};
}

std::string without_comments(std::string_view line, bool& in_block) {
  std::string text;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    if (rest.starts_with(in_block ? "*/" : "/*")) {
      in_block = !in_block;
      text += ' ';
      ++i;
    } else if (!in_block) {
      if (rest.starts_with('#') || rest.starts_with("//")) break;
      text += line[i];
    }
  }
  return text;
}

/// `[user@]host[:count] [key=value ...]`, where blanks may surround the equals signs.
Host parse_line(std::string_view line) {
  std::string_view name = take_word(line);
  if (name.starts_with('^')) fail(Fault::input, "remove the excluded host {}", excerpt(name));
  name.remove_prefix(name.find('@') + 1);
  if (name.empty()) fail(Fault::input, "the host name is missing");
  Host host = parse_entry(name);
  // Grid Engine's "host slots queue@host cores".
  if (const auto columns = words(line); columns.size() > 1 && parse_number<int>(columns[0]) &&
                                        columns[1].find('@') != std::string_view::npos)
    return {host.name, slot_count(columns[0])};
  int max_slots = 0;
  const auto settings = words(line, " \t=");
  for (size_t i = 0; i < settings.size(); i += 2) {
    if (i + 1 == settings.size() || line.find('=') == std::string_view::npos) {
      fail(Fault::input, "{} after the host is not KEY=VALUE; write HOST:4 or HOST slots=4",
           excerpt(settings[i]));
    }
    const std::string key = lower(settings[i]);
    if (key == "slots" || key == "cpu" || key == "count") {
      host.slots = slot_count(settings[i + 1]);
    } else if (key.find("max") != std::string::npos) {
      max_slots = slot_count(settings[i + 1]);
    } else if (key != "binding" && key != "user" && key != "username" && key != "port" &&
               key != "ifhn") {
      fail(Fault::input, "{} is not a setting of a host; a count is slots=N", excerpt(settings[i]));
    }
  }
  if (host.slots == 0) host.slots = max_slots;
  return host;
}

/// LSF lists first the login or batch hosts, with a slot each, though they run no ranks.
std::vector<Host> without_launch_hosts(std::vector<Host> hosts) {
  hosts.erase(hosts.begin(), std::find_if(hosts.begin(), hosts.end(), [&](const Host& host) {
                const bool launches =
                    host.name.starts_with("batch") || host.name.starts_with("login");
                return !launches || host.slots > 1 || hosts.back().slots <= 1;
              }));
  return hosts;
}

std::vector<Host> slurm_hosts(const char* list, const char* counts) {
  std::vector<Host> hosts = parse_hosts(list);
  if (!counts) return hosts;
  const std::vector<int> slots = expand_counts(counts);
  if (slots.size() != hosts.size()) {
    fail(Fault::input, "Slurm's variables name {} hosts but give task counts for {}", hosts.size(),
         slots.size());
  }
  for (size_t i = 0; i < hosts.size(); ++i) hosts[i].slots = slots[i];
  return hosts;
}

std::vector<Host> lsf_hosts(std::string_view pairs) {
  HostTally tally;
  for (auto name = take_word(pairs); !name.empty(); name = take_word(pairs)) {
    tally.add(std::string(name), slot_count(take_word(pairs)));
  }
  return without_launch_hosts(std::move(tally).hosts(false));
}

}  // namespace

std::vector<Host> read_host_file(const TextFile& file) {
  HostTally tally;
  bool in_block = false;
  bool all_bare = true;
  Lines lines(file);
  while (lines.next()) {
    const std::string text = without_comments(lines.text(), in_block);
    if (trim(text).empty()) continue;
    lines.locate([&] {
      const Host host = parse_line(text);
      all_bare = all_bare && host.slots == 0;
      for (const std::string& name : expand_host_list(host.name)) tally.add(name, host.slots);
    });
  }
  std::vector<Host> hosts = std::move(tally).hosts(all_bare);
  if (in_block) lines.fail("the file ends inside a /* comment");
  if (hosts.empty()) lines.fail("the file names no host");
  return all_bare ? without_launch_hosts(std::move(hosts)) : hosts;
}

std::vector<Host> parse_hosts(std::string_view list) {
  HostTally tally;
  for (const std::string& entry : expand_host_list(list)) {
    const Host host = parse_entry(entry);
    tally.add(host.name, host.slots);
  }
  std::vector<Host> hosts = std::move(tally).hosts(list.find(':') == std::string_view::npos);
  if (hosts.empty()) fail(Fault::usage, "the host list is empty");
  return hosts;
}

std::vector<Host> hosts_of_job(const std::function<const char*(const char*)>& variable) {
  for (const char* name : {"SLURM_JOB_NODELIST", "SLURM_NODELIST"}) {
    if (const char* list = variable(name))
      return slurm_hosts(list, variable("SLURM_TASKS_PER_NODE"));
  }
  if (const char* pairs = variable("LSB_MCPU_HOSTS")) return lsf_hosts(pairs);
  for (const char* name : {"PBS_NODEFILE", "LSB_DJOB_HOSTFILE", "PE_HOSTFILE"}) {
    if (const char* path = variable(name)) return read_host_file(TextFile::read(path));
  }
  return {};
}

}  // namespace toporank
