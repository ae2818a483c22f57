#pragma once

#include <algorithm>
#include <optional>

#include "emotion/labels.h"

namespace mien {

// For sets that need not be related: empty when no label of `from` has a place in `to`.
inline std::optional<LabelMap> optional_map(const LabelSet& from, const LabelSet& to) {
  const auto has_place = [&](const std::string& name) { return to.find(name).has_value(); };
  if (std::ranges::none_of(from.names(), has_place)) return std::nullopt;
  return LabelMap(from, to);
}

}  // namespace mien
