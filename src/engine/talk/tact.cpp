#include "engine/talk/tact.h"

#include <algorithm>
#include <cmath>

#include "base/resources.h"
#include "emotion/optional_map.h"
#include "text/sentences.h"

namespace mien {
namespace {

// The thresholds and weights were chosen with recipes/measure-tact.py on its validation split. A turn's lean
// is the logarithm of its joyful scores over its unpleasant ones, which tells the direction of an event even
// when "neutral" is on top.
constexpr float kGraveLean = -4.8F;
constexpr float kPlainGraveLean = -2.4F;  // a short turn seldom leads up to a happy ending
constexpr std::size_t kPlainBytes = 44;
constexpr float kBadLean = -1.2F;
constexpr float kFairLean = 1.3F;
constexpr float kGoodLean = 2;
constexpr float kFaint = 0.15F;  // a score under this says nothing
constexpr float kSmallTalkTrouble = 0.1F;
constexpr std::size_t kSmallTalkBytes = 32;
// Bad news is still in the air for this many turns of the user's.
constexpr int kLingers = 2;

struct Rule {
  float joy, sadness, fear, surprise, neutral;
};
constexpr std::array<Rule, 6> kRules{{
    {0, 1, 1, 0, 0.001F},  // grave
    {0, 0.2F, 1, 0, 1},    // bad
    {0, 0, 0.3F, 1, 1},    // unclear
    {1, 0, 0, 1, 1},       // small talk
    {1, 0, 0, 1, 1},       // fair
    {100, 0, 0, 1, 1},     // good
}};

const Rule& rule_for(News news) { return kRules[static_cast<int>(news)]; }

// News that may be good gets cheer only when the whole reply was chosen to be joyful.
bool may_cheer(News news, std::string_view emotion) {
  return news == News::good || news == News::small_talk || emotion == "joy";
}

bool may_sigh(News news, std::string_view emotion) { return news == News::grave || emotion == "sadness"; }

bool is_question(std::string_view turn) { return turn.ends_with('?') || turn.ends_with("？"); }

}  // namespace

Tact::Tact(Classifier classifier)
    : classifier_(std::move(classifier)),
      tones_(LabelSet::load(resource_path("assets/tones.toml"))),
      map_(optional_map(classifier_.labels(), tones_)) {}

const std::vector<float>& Tact::tones_of(std::string_view text) {
  scores_.assign(kTones, 0);
  if (map_) map_->apply(classifier_.classify(text).scores, false, scores_);
  return scores_;
}

News Tact::news_of(std::string_view turn) {
  constexpr float kFloor = 1e-4F;
  const auto trouble_in = [&](std::string_view text) {
    const std::vector<float>& tones = tones_of(text);
    return tones[sad] + tones[worried] + tones[hostile] + kFloor;
  };
  const float trouble = trouble_in(turn);
  // A word of thanks is no news.
  if (turn.size() < kSmallTalkBytes && best_label(scores_) == grateful) return News::small_talk;
  const float joy = scores_[joyful] + scores_[grateful] + kFloor;
  const float lean = std::log(joy / trouble);
  if (trouble > kFaint && lean < kBadLean) {
    return lean < (turn.size() < kPlainBytes ? kPlainGraveLean : kGraveLean) ? News::grave : News::bad;
  }

  // "We had a lovely day. Then he fell." is not good news.
  float worst = trouble;
  for (std::string_view rest = turn, sentence; !(sentence = take_sentence(rest)).empty();) {
    if (sentence.size() < turn.size()) worst = std::max(worst, trouble_in(sentence));
  }
  const float careful_lean = std::log(joy / worst);
  if (joy > kFaint && careful_lean > kGoodLean) return News::good;
  if (worst < kSmallTalkTrouble && (turn.size() < kSmallTalkBytes || is_question(turn)))
    return News::small_talk;
  return joy > kFaint && careful_lean > kFairLean ? News::fair : News::unclear;
}

News Tact::news_in(History history) {
  const News latest = news_of(history.back().text);
  if (latest <= News::bad || latest == News::good) return latest;
  int looked_at = 0;
  for (auto turn = history.rbegin() + 1; turn != history.rend() && looked_at < kLingers; ++turn) {
    if (turn->own) continue;
    ++looked_at;
    const News earlier = turn->at_risk == true ? News::grave : news_of(turn->text);
    if (earlier == News::good) break;
    if (earlier <= News::bad) return News::unclear;
  }
  return latest;
}

float Tact::weight(News news, std::string_view emotion) const {
  const Rule& rule = rule_for(news);
  switch (tones_.find(emotion).value_or(calm)) {
    case joyful:
    case grateful:
    case pleasant:
      return rule.joy;
    case sad:
      return rule.sadness;
    case worried:
      return rule.fear;
    case hostile:
      return 0;
    case surprised:
      return rule.surprise;
    default:
      return rule.neutral;
  }
}

bool Tact::allows(News news, std::string_view emotion, std::string_view reply) {
  const auto fits = [&](std::string_view text) {
    const std::vector<float>& tones = tones_of(text);
    // A tone counts well before it is on top, since a listener may hear it so.
    const float shows = std::max(kFaint, 0.5F * tones[best_label(tones)]);
    return tones[hostile] < shows && (may_sigh(news, emotion) || tones[sad] < shows) &&
           (may_cheer(news, emotion) || tones[joyful] + tones[grateful] + tones[pleasant] < shows);
  };
  const std::vector<std::string_view> sentences = split_sentences(reply);
  return fits(reply) && (sentences.size() < 2 || std::ranges::all_of(sentences, fits));
}

void Tact::restrict(News news, std::string_view emotion, PerformanceOptions& options) {
  options.never = {"anger", "hate"};
  if (!may_cheer(news, emotion)) options.never.insert(options.never.end(), {"joy", "love"});
  if (news <= News::bad) options.never.emplace_back("expect");   // which smiles a little
  if (news == News::bad) options.never.emplace_back("neutral");  // a plain reply still shows concern
  if (news >= News::fair) options.never.emplace_back("sadness");
  options.instead = news == News::grave ? "sadness" : news == News::bad ? "anxiety" : "neutral";
}

}  // namespace mien
