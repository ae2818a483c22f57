#include "train/pairs.h"

#include <algorithm>

#include "base/error.h"
#include "text/sentences.h"
#include "train/labelled_texts.h"

namespace mien {
namespace {

bool has_labels(const std::vector<Source>& sources) {
  return std::all_of(sources.begin(), sources.end(), [](const Source& source) {
    const std::vector<Record>& train = source.records.train;
    return !source.recipe.ignore_labels && std::any_of(train.begin(), train.end(), [](const Record& record) {
      return !record.turns.back().labels.empty();
    });
  });
}

}  // namespace

PairMaker::PairMaker(Options& task, const std::vector<Source>& sources, ChineseUnit unit)
    : reply_words_(task.integer("reply_words", 24, 1, 200)), splitter_(unit) {
  const bool labelled = has_labels(sources) && !task.has("label_with");
  const std::string& labels = task.text("labels", labelled ? "" : "ekman");
  emotions_ = labels.empty() ? labels_in(sources) : LabelSet::load(labels);
  const std::string& model = task.text("label_with", ClassifierOptions().model);
  if (!labelled) classifier_.emplace(ClassifierOptions{.model = model, .labels = labels});
  if (!task.flag("keep_profanity", false)) profanity_ = ProfanityFilter::built_in();
}

std::vector<Pair> PairMaker::pairs_of(const std::vector<Record>& dialogues, const SourceRecipe& source) {
  std::vector<Pair> pairs;
  for (const Record& dialogue : dialogues) {
    const std::vector<Turn>& turns = dialogue.turns;
    for (std::size_t index = 1; index < turns.size(); ++index) {
      const std::string& speaker = turns[index].speaker;
      const bool first_speaker = speaker.empty() ? index % 2 == 0 : speaker == turns.front().speaker;
      if (source.second_speaker_only && first_speaker) continue;
      const std::string_view reply = shortened(turns[index].text);
      if (reply.empty()) {
        ++too_long_;
      } else if (profanity_ && profanity_->find(reply)) {
        ++profane_;
      } else if (const std::optional<int> emotion = emotion_of(turns[index], reply)) {
        const Turn& post = turns[index - 1];
        pairs.push_back({post.text, reply, emotion_of(post, post.text).value_or(-1), *emotion});
      } else {
        ++unlabelled_;
      }
    }
  }
  return pairs;
}

void PairMaker::report() const {
  if (too_long_ + profane_ + unlabelled_ == 0) return;
  fmt::print(stderr,
             "Replies left out: {} whose first sentence is over task.reply_words, {} with profanity, {} "
             "without a label.\n",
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

std::optional<int> PairMaker::emotion_of(const Turn& turn, std::string_view text) {
  if (classifier_) return classifier_->classify(text).label;
  return turn.labels.empty() ? std::nullopt : std::optional(emotions_.require(turn.labels.front()));
}

}  // namespace mien
