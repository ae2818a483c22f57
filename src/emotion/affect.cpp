#include "emotion/affect.h"

#include <algorithm>

#include "base/resources.h"
#include "base/toml_file.h"

namespace mien {

AffectScale::AffectScale(const LabelSet& labels) {
  static const toml::table table = read_toml(resource_path("assets/affect.toml"));
  for (const std::string& name : labels.names()) {
    const auto place = table[table.contains(name) ? name : canonical_emotion(name)];
    places_.emplace_back();
    if (place) places_.back() = {place[0].value_or(0.0F), place[1].value_or(0.0F), place[2].value_or(0.0F)};
  }
  const bool has_emotion = std::any_of(places_.begin(), places_.end(),
                                       [](const auto& place) { return place && place->intensity > 0; });
  if (!has_emotion) places_.clear();
}

std::optional<Affect> AffectScale::operator()(std::span<const float> scores) const {
  if (places_.empty()) return std::nullopt;
  Affect sum;
  float total = 0;
  for (std::size_t label = 0; label < places_.size(); ++label) {
    const Affect place = places_[label].value_or(Affect());
    sum.intensity += scores[label] * place.intensity;
    sum.valence += scores[label] * place.valence;
    sum.arousal += scores[label] * place.arousal;
    total += scores[label];
  }
  // Independent scores that sum to less than one leave the rest to no emotion.
  total = std::max(total, 1.0F);
  return Affect{sum.intensity / total, sum.valence / total, sum.arousal / total};
}

}  // namespace mien
