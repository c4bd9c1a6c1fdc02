// Reads "host", "host:4 binding=user:0,1,2,3", "host slots=4" and "host*4,other".
#include <deque>
#include <map>

#include "launchers/formats.hpp"
#include "model/limits.hpp"

namespace toporank {
namespace {

struct Settings {
  std::string_view count;
  std::string_view cpu_lists;
};

Settings settings_in(std::string_view text, const Lines& lines) {
  Settings settings;
  for (const std::string_view word : words(text)) {
    const std::string key = lower(word);
    if (key.find('=') == std::string::npos)
      lines.fail("{} after the host is not KEY=VALUE", excerpt(word));
    if (key.starts_with("binding=user:")) settings.cpu_lists = word.substr(word.find(':') + 1);
    if (key.starts_with("slots=")) settings.count = word.substr(word.find('=') + 1);
  }
  return settings;
}

}  // namespace

GivenPlacement read_machine_file(const TextFile& file, int ranks) {
  GivenPlacement places;
  std::map<std::string, std::deque<std::vector<int>>> cpus_on;
  bool has_counts = false;
  Lines lines(file);
  while (lines.next_content('#')) {
    std::string_view rest = lines.text().substr(0, lines.text().find('#'));
    const std::string_view entries = take_word(rest);
    const bool is_title =
        places.empty() && !trim(rest).empty() && rest.find('=') == std::string_view::npos;
    if (is_title) continue;
    const Settings settings = settings_in(rest, lines);
    for (const std::string_view entry : words(entries, ",")) {
      const size_t mark = entry.find_first_of(":*");
      const std::string host(entry.substr(0, mark));
      if (host.empty() || host.find('[') != std::string::npos)
        lines.fail("{} is not the name of one host", excerpt(entry));
      const bool is_counted = mark != std::string_view::npos || !settings.count.empty();
      const std::string_view count =
          mark != std::string_view::npos ? entry.substr(mark + 1) : settings.count;
      has_counts |= is_counted;
      for (auto left = is_counted ? lines.size(count, "count", 1, limits::ranks) : 1;
           left > 0 && std::ssize(places) < ranks; --left)
        places.push_back({lines.number(), host});
      for (const std::string_view list : words(settings.cpu_lists, ","))
        cpus_on[host].push_back(lines.locate([&] { return parse_ranges(list, "+"); }));
    }
  }
  // Hydra goes round its file again, but a list of bare names that ends early has been cut.
  const size_t round = places.size();
  if (round == 0 || (!has_counts && std::ssize(places) < ranks)) {
    lines.fail(
        "the file has hosts for {} of {} ranks. Give each host a count, as in HOST:4, or give a "
        "list of the job's hosts as --hostfile",
        round, ranks);
  }
  while (std::ssize(places) < ranks) places.push_back(places[places.size() - round]);
  for (GivenPlace& place : places) {
    std::deque<std::vector<int>>& lists = cpus_on[place.host];
    if (lists.empty()) continue;
    place.cpus = std::move(lists.front());
    lists.pop_front();
  }
  return places;
}

}  // namespace toporank
