#include "engine/replier.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/resources.h"
#include "decode/ranking.h"
#include "decode/screening.h"
#include "emotion/optional_map.h"
#include "engine/dialogue_model.h"
#include "text/profanity.h"
#include "text/unicode.h"

namespace mien {

void Decoding::make_plain() {
  search.no_repeat = 0;
  search.repetition_penalty = 0;
  search.closes_sentences = ranks = filters = screens = false;
}

struct Replier::State {
  struct Ranked {
    float score;
    const Candidate* candidate;
    std::string text;
  };

  State(const ReplierOptions& chosen, const DialogueModels& writers, Classifier listener)
      : options(chosen),
        models(writers),
        classifier(std::move(listener)),
        map(optional_map(classifier.labels(), models.emotions())) {}

  // Fills `scores` for the model's emotions; all zero when it shares none with the classifier.
  const Classification& hear(std::string_view text) {
    const Classification& result = classifier.classify(text);
    scores.assign(models.emotions().size(), 0);
    if (map) map->apply(result.scores, classifier.multi_label(), scores);
    return result;
  }

  // The wanted emotion's share of the scores. Under a strength of 1, neutral is wanted in part.
  float feeling(std::string_view text, int emotion) {
    hear(text);
    const float total = std::accumulate(scores.begin(), scores.end(), 1e-6F);
    const float strength = options.decoding.strength;
    const float calm = scores[models.emotions().neutral().value_or(emotion)];
    return std::pow(scores[emotion] / total, strength) * std::pow(calm / total, std::max(0.0F, 1 - strength));
  }

  std::string spell(const Candidate& candidate, const Vocabulary& vocabulary) {
    words.clear();
    for (const int word : candidate.words()) words.push_back(vocabulary.spelling(word));
    return join_words(words);
  }

  // Valid until the next call.
  std::vector<Ranked> write(DialogueModel& model, History history, int emotion, const SearchOptions& search,
                            int count) {
    const Decoding& decoding = options.decoding;
    Prompts prompt = model.prompt(history, emotion);
    prompt.strength = decoding.strength;
    if (decoding.screens)
      prompt.shortlist =
          screen_words(model.backend(), model.spec(), prompt, model.generator().common_words());
    Search& writer = searches.try_emplace(&model, model.generator()).first->second;
    const std::span<const Candidate> candidates = writer(model.backend(), prompt, search, count);

    constexpr float kGarbled = 3;  // a set reply's log-probability is at most this far below the best
    const bool by_heart = decoding.ranks && recites(model.spec());
    const bool ranks = decoding.ranks && !by_heart && candidates.size() > 1;
    if (ranks) unprompted_likelihoods(model.backend(), model.generator(), prompt, candidates, likelihoods);
    std::vector<Ranked> ranked;
    for (const Candidate& candidate : candidates) {
      std::string text = spell(candidate, model.spec().vocabulary);
      const float score = ranks ? rank_score(candidate, likelihoods[ranked.size()], feeling(text, emotion))
                                : candidate.log_probability / (candidate.length + 1);
      ranked.push_back({score, &candidate, std::move(text)});
    }
    std::ranges::stable_sort(ranked, std::greater<>(), &Ranked::score);
    if (by_heart && !ranked.empty()) {
      const float least = ranked.front().candidate->log_probability - kGarbled;
      std::erase_if(ranked, [&](const Ranked& entry) { return entry.candidate->log_probability < least; });
    }
    return ranked;
  }

  bool is_profane(std::string_view text) {
    if (!options.decoding.filters) return false;
    if (!profanity)
      profanity.emplace(ProfanityFilter::built_in()).add_list(resource_path("assets/profanity/replies.txt"));
    return profanity->find(text).has_value();
  }

  ReplierOptions options;
  DialogueModels models;
  Classifier classifier;
  std::optional<LabelMap> map;
  std::optional<ProfanityFilter> profanity;
  std::map<const DialogueModel*, Search> searches;
  std::vector<float> scores;
  std::vector<float> likelihoods;
  std::vector<std::string_view> words;
};

Replier::Replier(const ReplierOptions& options) {
  const DialogueModels models(options.model, "reply");
  state_ = std::make_unique<State>(options, models, Classifier(options.classifier));
}
Replier::Replier(const Replier& other)
    : state_(std::make_unique<State>(other.state_->options, other.state_->models, other.state_->classifier)) {
}
Replier::Replier(Replier&&) noexcept = default;
Replier::~Replier() = default;

HistoryTurn Replier::hear(std::string text, bool own) {
  const Classification& result = state_->hear(text);
  const int best = best_label(state_->scores);
  const int heard = state_->scores[best] > 0 ? best : emotions().neutral().value_or(best);
  const bool detects = result.supported && !state_->options.classifier.language;
  const std::optional<Language> language = detects ? detect_language(text) : result.language;
  return {std::move(text), own, emotions()[heard], language};
}

std::vector<Reply> Replier::reply(History history, const ReplyRequest& request) {
  if (history.empty() || trimmed(history.back().text).empty())
    throw Error("there is nothing to answer: the text is empty");
  State& state = *state_;
  DialogueModel& model = state.models[language_to_answer_in(history)];
  SearchOptions search = decoding().search;
  int count = std::max(request.count, decoding().candidates);
  const int wanted = search.strategy == Strategy::greedy ? 1 : request.count;

  std::vector<Reply> replies;
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    for (State::Ranked& ranked : state.write(model, history, request.emotion, search, count)) {
      if (std::ranges::count(replies, ranked.text, &Reply::text) > 0 || state.is_profane(ranked.text))
        continue;
      if (request.accepts && !request.accepts(ranked.text)) continue;
      Reply& reply = replies.emplace_back(
          Reply{std::move(ranked.text), emotions()[request.emotion], history.back().emotion});
      for (int word = 0; search.traces && word < ranked.candidate->length; ++word) {
        reply.trace.push_back({std::string(model.spec().vocabulary.spelling(ranked.candidate->ids[word])),
                               ranked.candidate->trace[word]});
      }
      if (std::ssize(replies) == wanted) return replies;
    }
    // A wider beam gives new replies that are still likely. The last resort is to draw them.
    constexpr int kMoreCandidates = 10;
    count += kMoreCandidates;
    search.strategy = attempt == 0 && search.strategy != Strategy::sample ? Strategy::beam : Strategy::sample;
    search.seed += history.size();
  }
  return replies;
}

float Replier::feeling(std::string_view text, int emotion) { return state_->feeling(text, emotion); }

Decoding& Replier::decoding() { return state_->options.decoding; }

void Replier::warm_up(Language language) {
  const HistoryTurn turn{.text = language == Language::chinese ? "你好" : "Hello", .language = language};
  reply({&turn, 1}, {});
}

Likelihood Replier::likelihood(History history, std::string_view reply, int emotion) {
  constexpr int kMaxReplyWords = 1000;
  require_utf8(reply);
  DialogueModel& model = state_->models[language_to_answer_in(history)];
  std::vector<int> words;
  model.tokenizer().encode(reply, words);
  const int length = words.size();
  if (length > kMaxReplyWords)
    throw Error("a reply has {} words, and the limit is {}", length, kMaxReplyWords);
  log_likelihoods(model.backend(), model.generator(), model.prompt(history, emotion), {words, {&length, 1}},
                  state_->likelihoods);
  return {state_->likelihoods[0], length + 1};
}

const LabelSet& Replier::emotions() const { return state_->models.emotions(); }

const Generator& Replier::model(Language language) { return state_->models[language].generator(); }

}  // namespace mien
