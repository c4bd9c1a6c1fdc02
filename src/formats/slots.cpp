#include "formats/slots.hpp"

#include <fmt/format.h>

namespace toporank {

std::string slots_text(const std::vector<int>& slot_of_rank) {
  std::string text;
  text.reserve(slot_of_rank.size() * 8);
  for (const int slot : slot_of_rank) {
    const fmt::format_int digits(slot);
    text.append(digits.data(), digits.size()).push_back('\n');
  }
  return text;
}

std::vector<int> read_slots(const TextFile& file, int ranks, int slots) {
  std::vector<int> slot_of_rank;
  std::vector<int> rank_in_slot(slots, -1);
  Lines lines(file);
  while (lines.next_content('#')) {
    const bool title = slot_of_rank.empty() && lines.text().find_first_of("0123456789+-") != 0;
    if (title) continue;
    const auto slot = static_cast<int>(lines.integer(lines.text(), "slot", 0, slots - 1));
    if (std::ssize(slot_of_rank) == ranks)
      lines.fail("more slots than the graph's {} ranks", ranks);
    if (rank_in_slot[slot] >= 0)
      lines.fail("slot {} already holds rank {}", slot, rank_in_slot[slot]);
    rank_in_slot[slot] = static_cast<int>(slot_of_rank.size());
    slot_of_rank.push_back(slot);
  }
  if (std::ssize(slot_of_rank) < ranks) {
    lines.fail("the file is cut short after {} of {} ranks", slot_of_rank.size(), ranks);
  }
  return slot_of_rank;
}

}  // namespace toporank
