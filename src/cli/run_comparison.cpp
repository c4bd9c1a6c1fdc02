#include "cli/run_comparison.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/text.hpp"

namespace toporank {

void Findings::keep_only_changes_in(const Findings& other) {
  std::set<std::tuple<Change::Kind, std::string_view, std::string_view>> known;
  for (const Change& change : other.changes)
    known.emplace(change.kind, change.output, change.place);
  std::erase_if(changes, [&](const Change& change) {
    return !known.contains({change.kind, change.output, change.place});
  });
}

/// Files whose names change from run to run are joined into one.
RunComparison::RunComparison(const TrialFlags& flags, const std::vector<ObservedRun>& plain,
                             const ObservedRun& last)
    : flags_(flags), plain_count_(plain.size()) {
  std::vector<const ObservedRun*> runs;
  for (const ObservedRun& run : plain) runs.push_back(&run);
  runs.push_back(&last);
  for (size_t i = 0; i < runs.size(); ++i) {
    std::array<std::multiset<std::string_view>, 2> renamed;
    for (const auto& entry : runs[i]->outputs) {
      const auto has_it = [&](const ObservedRun* run) {
        return run->outputs.contains(entry.first);
      };
      if (std::all_of(runs.begin(), runs.end(), has_it)) {
        outputs_[entry.first].push_back(entry.second);
      } else {
        renamed[entry.second.is_opaque].insert(*entry.second.content);
      }
    }
    for (const bool is_opaque : {false, true}) {
      outputs_[is_opaque ? "a binary file whose name changes" : "files whose names change"]
          .push_back({std::make_shared<std::string>(
                          fmt::format("{}", fmt::join(renamed[is_opaque], "\n"))),
                      false, false, is_opaque});
    }
  }
}

Findings RunComparison::findings(bool takes_tiny_as_zero) const {
  Findings all;
  for (const auto& [name, outputs] : outputs_) {
    const RunOutput& first = outputs.front();
    const std::string& content = *outputs.back().content;
    std::vector<std::string_view> plain;
    for (size_t i = 0; i < plain_count_; ++i) plain.emplace_back(*outputs[i].content);
    OutputVerdict one;
    if (!first.is_opaque) {
      one = compare_outputs(plain, content,
                            {flags_.tolerance, first.is_file, flags_.ignore, takes_tiny_as_zero});
    } else if (std::count(plain.begin(), plain.end(), *first.content) < std::ssize(plain)) {
      if (first.is_named)
        fail(Fault::input, "{} is binary and differs between plain runs, so it cannot be compared",
             name);
      all.unsteady_files.push_back(name);
    } else if (content != *first.content) {
      all.changes.push_back({first.is_named ? Change::Kind::result : Change::Kind::opaque, name, "",
                             "the bytes differ"});
    } else if (!content.empty()) {
      ++all.opaque_files_compared;
    }
    for (const Difference& difference : one.differences)
      all.changes.push_back({Change::Kind::result, name, difference.shape, difference.text});
    for (const std::string& word : one.lost_words)
      all.changes.push_back(
          {Change::Kind::lost_word, name, word,
           fmt::format("every plain run prints {}, but no scrambled one", excerpt(word))});
    all.lines_compared += one.lines_compared;
    all.unsteady_numbers += one.unsteady_numbers;
  }
  std::ranges::stable_sort(all.changes, {}, &Change::kind);
  return all;
}

/// An output whose lines are the same in all plain runs needs no comparison of its numbers.
bool RunComparison::shows_a_change() const {
  for (const auto& [name, outputs] : outputs_) {
    std::vector<std::uint64_t> digests;
    for (const RunOutput& output : outputs)
      digests.push_back(digest_of_lines(*output.content, {.ignore = flags_.ignore}));
    if (std::count(digests.begin(), digests.end(), digests.front()) == std::ssize(digests) - 1 &&
        digests.back() != digests.front())
      return true;
  }
  return std::ranges::any_of(findings().changes, [](const Change& change) {
    return change.kind != Change::Kind::lost_word;
  });
}

}  // namespace toporank
