#include "engine/talk/safeguard.h"

#include <algorithm>

#include "base/resources.h"
#include "base/setting.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace mien {
namespace {

// The classifier learnt from messages of up to about this size.
constexpr std::size_t kPassageBytes = 240;

}  // namespace

// With a language given, no text is passed over as foreign.
Safeguard::Safeguard()
    : classifier_({.model = "safeguard", .language = Language::english}),
      risk_(classifier_.labels().require("risk")) {
  const Path path = resource_path("assets/safeguard.toml");
  const toml::table file = read_toml(path);
  const Setting top = Setting::top(file, "safeguard", 1);
  faint_score_ = top.at("threshold").number(0, 1);
  clear_score_ = top.at("threshold_in_good_news").number(faint_score_, 1);
  explicit_ = std::make_shared<Phrases>(top.at("explicit").texts(), top.at("except").texts());
}

Alarm Safeguard::alarm_for(std::string_view message) {
  require_utf8(message);
  if (explicit_->found_in(message)) return Alarm::clear;
  // A long message is read in passages, so that one sentence is not lost in it.
  float score = 0;
  for (message = trimmed(message); !message.empty();) {
    const std::string_view passage =
        take_passage(message, message.size() > kPassageBytes ? kPassageBytes / 2 : message.size());
    // The classifier gives even odds for a text without letters.
    if (detect_language(passage)) score = std::max(score, classifier_.classify(passage).scores[risk_]);
  }
  return score >= clear_score_ ? Alarm::clear : score >= faint_score_ ? Alarm::faint : Alarm::none;
}

}  // namespace mien
