#pragma once

#include <cstdint>
#include <memory_resource>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/reader.h"

namespace mien {

// What training needs of a Turn and a Record, in about a third of their memory.
struct StoredTurn {
  std::string_view text;
  std::span<const std::string> labels;  // equal lists have one address
  std::uint64_t key = 0;                // its overlap_key(), once the source is read
  int speaker = 0;                      // the index of that speaker's first turn in the record as it was read
};

struct StoredRecord {
  std::span<StoredTurn> turns;
  std::uint32_t line = 0;
  bool multi_label = false;
};

using Records = std::vector<StoredRecord>;

// Owns what stored records point to.
class RecordStore {
 public:
  StoredRecord keep(const Record& record, bool with_labels);

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::set<std::vector<std::string>> label_lists_;
};

}  // namespace mien
