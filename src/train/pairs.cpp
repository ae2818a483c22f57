#include "train/pairs.h"

#include <algorithm>

#include "base/error.h"
#include "emotion/optional_map.h"
#include "text/sentences.h"
#include "train/labelled_texts.h"

namespace mien {
namespace {

bool has_labels(const std::vector<Record>& records, const SourceRecipe& source) {
  return !source.ignore_labels && std::ranges::any_of(records, [](const Record& record) {
    return !record.turns.back().labels.empty();
  });
}

// The index of the speaker's first turn. Two speakers without names take turns.
int speaker_of(const std::vector<Turn>& turns, std::size_t index) {
  if (turns[index].speaker.empty()) return index % 2;
  return std::ranges::find(turns, turns[index].speaker, &Turn::speaker) - turns.begin();
}

}  // namespace

PairMaker::PairMaker(Options& task, const std::vector<Source>& sources, ChineseUnit unit)
    : relabels_(task.has("label_with")),
      hears_(task.choice("heard_emotions", {"labels", "classifier"}) == "classifier"),
      classifier_options_{.model = task.text("label_with", ClassifierOptions().model)},
      min_confidence_(task.number("min_confidence", 0, 0, 1)),
      reply_words_(task.integer("reply_words", 24, 1, 200)),
      splitter_(unit) {
  const bool labelled = !relabels_ && std::ranges::all_of(sources, [](const Source& source) {
    return has_labels(source.records.train, source.recipe);
  });
  const std::string& labels = task.text("labels", labelled ? "" : "ekman");
  emotions_ = labels.empty() ? labels_in(sources) : LabelSet::load(labels);
  heard_emotions_ = LabelSet(emotions_.names());
  if (!task.flag("keep_profanity", false)) profanity_ = ProfanityFilter::built_in();
}

void PairMaker::add(const std::vector<Record>& records, const SourceRecipe& source, Dialogues& dialogues) {
  const bool labelled = !relabels_ && has_labels(records, source);
  const std::optional<int> neutral = emotions_.neutral();
  for (const Record& dialogue : records) {
    const std::vector<Turn>& turns = dialogue.turns;
    const int first = dialogues.turns.size();
    for (int index = 0; index < std::ssize(turns); ++index) {
      const Turn& turn = turns[index];
      const int speaker = speaker_of(turns, index);
      if (index + 1 < std::ssize(turns)) {
        // Corpora of pairs often label only the reply.
        const int own = labelled && !hears_ ? own_emotion(turn) : -1;
        dialogues.turns.push_back({turn.text, own >= 0 ? own : hear(turn.text), speaker});
      }
      if (index == 0 || (source.second_speaker_only && speaker == 0)) continue;
      const std::string_view reply = shortened(turn.text);
      if (reply.empty()) {
        ++too_long_;
      } else if (profanity_ && profanity_->find(reply)) {
        ++profane_;
      } else if (const int emotion = labelled ? own_emotion(turn) : classify_reply(reply); emotion >= 0) {
        if (!source.emotional_only || emotion != neutral)
          dialogues.pairs.push_back({first, first + index - 1, reply, emotion, speaker, &source});
      } else {
        ++unlabelled_;
      }
    }
  }
}

void PairMaker::report() const {
  if (too_long_ + profane_ + unlabelled_ == 0) return;
  fmt::print(stderr,
             "Replies left out: {} whose first sentence is over task.reply_words, {} with profanity, {} "
             "without a sure label.\n",
             too_long_, profane_, unlabelled_);
}

std::string_view PairMaker::shortened(std::string_view reply) {
  std::string_view rest = reply;
  std::size_t end = 0;
  for (int words = 0;;) {
    const std::string_view sentence = take_sentence(rest);
    words += splitter_.split(sentence).size();
    if (sentence.empty() || words > reply_words_) return reply.substr(0, end);
    end = sentence.data() + sentence.size() - reply.data();
  }
}

int PairMaker::own_emotion(const Turn& turn) const {
  return turn.labels.empty() ? -1 : emotions_.require(turn.labels.front());
}

Classifier& PairMaker::classifier() {
  if (!classifier_) classifier_.emplace(classifier_options_);
  return *classifier_;
}

int PairMaker::classify_reply(std::string_view text) {
  if (!to_reply_) to_reply_.emplace(classifier().labels(), emotions_);
  to_reply_->apply(classifier().classify(text).scores, classifier().multi_label(), scores_);
  const int best = best_label(scores_);
  return scores_[best] >= min_confidence_ ? best : -1;
}

// -1 when the labels are not emotions that the classifier knows.
int PairMaker::hear(std::string_view text) {
  if (!to_heard_) to_heard_ = optional_map(classifier().labels(), heard_emotions_);
  if (!to_heard_) return -1;
  to_heard_->apply(classifier().classify(text).scores, classifier().multi_label(), scores_);
  return best_label(scores_);
}

}  // namespace mien
