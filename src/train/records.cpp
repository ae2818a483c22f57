#include "train/records.h"

#include <algorithm>
#include <memory>

#include "corpus/overlap.h"

namespace mien {

StoredRecord RecordStore::keep(const Record& record, bool with_labels) {
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  const std::span turns(allocator.allocate_object<StoredTurn>(record.turns.size()), record.turns.size());
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const Turn& turn = record.turns[index];
    char* text = allocator.allocate_object<char>(turn.text.size());
    std::ranges::copy(turn.text, text);
    StoredTurn stored{.text = {text, turn.text.size()}, .speaker = speaker_of(record.turns, index)};
    if (with_labels) stored.labels = *label_lists_.insert(turn.labels).first;
    std::construct_at(&turns[index], stored);
  }
  return {turns, static_cast<std::uint32_t>(record.line), record.multi_label};
}

}  // namespace mien
