#include "train/pairs.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "emotion/optional_map.h"
#include "engine/classifier.h"
#include "text/profanity.h"
#include "text/sentences.h"
#include "train/blocks.h"
#include "train/labelled_texts.h"
#include "train/progress.h"

namespace mien {
namespace {

bool has_labels(const Records& records) {
  return std::ranges::any_of(records,
                             [](const StoredRecord& record) { return !record.turns.back().labels.empty(); });
}

// In place of a reply's emotion.
enum : int { kUnlabelled = -1, kTooLong = -2, kProfane = -3, kNoReply = -4 };

// What becomes of each turn of some records. A process leaves zeros at the turns that others judge.
struct Verdicts {
  explicit Verdicts(std::size_t turns) : heard(turns), reply(turns), reply_bytes(turns) {}

  std::vector<int> heard;
  std::vector<int> reply;
  std::vector<int> reply_bytes;
};

}  // namespace

// Serves one thread.
class PairMaker::Judge {
 public:
  explicit Judge(const PairMaker& maker) : maker_(maker), splitter_(maker.unit_) {
    if (!maker.keeps_profanity_) profanity_ = ProfanityFilter::built_in();
  }

  // `place` is that of the dialogue's first turn in `verdicts`.
  void judge(const StoredRecord& dialogue, const SourceRecipe& source, bool labelled, std::size_t place,
             Verdicts& verdicts) {
    for (const StoredTurn& turn : dialogue.turns) {
      if (&turn != &dialogue.turns.back()) {
        // Corpora of pairs often label only the reply.
        const int own = labelled && !maker_.hears_ ? own_emotion(turn) : kUnlabelled;
        verdicts.heard[place] = own >= 0 ? own : hear(turn.text);
      }
      verdicts.reply[place] = kNoReply;
      if (&turn != &dialogue.turns.front() && !(source.second_speaker_only && turn.speaker == 0)) {
        const std::string_view reply = shortened(turn.text);
        verdicts.reply_bytes[place] = reply.size();
        verdicts.reply[place] = reply.empty()                           ? kTooLong
                                : profanity_ && profanity_->find(reply) ? kProfane
                                : labelled                              ? own_emotion(turn)
                                                                        : classify_reply(reply);
      }
      ++place;
    }
  }

 private:
  std::string_view shortened(std::string_view reply) {
    std::string_view rest = reply;
    std::size_t end = 0;
    for (int words = 0;;) {
      const std::string_view sentence = take_sentence(rest);
      words += splitter_.split(sentence).size();
      if (sentence.empty() || words > maker_.reply_words_) return reply.substr(0, end);
      end = sentence.data() + sentence.size() - reply.data();
    }
  }

  int own_emotion(const StoredTurn& turn) {
    if (turn.labels.empty()) return kUnlabelled;
    const auto known = own_emotions_.find(turn.labels.data());
    if (known != own_emotions_.end()) return known->second;
    return own_emotions_[turn.labels.data()] = maker_.emotions_.require(turn.labels.front());
  }

  Classifier& classifier() {
    if (!classifier_) classifier_.emplace(ClassifierOptions{.model = maker_.classifier_});
    return *classifier_;
  }

  // A middle turn is both heard and a reply, and is classified once.
  int best(std::string_view text, const LabelMap& map) {
    if (!last_ || text != last_text_) last_ = &classifier().classify(text);
    last_text_ = text;
    map.apply(last_->scores, classifier().multi_label(), scores_);
    return best_label(scores_);
  }

  int classify_reply(std::string_view text) {
    if (!to_reply_) to_reply_.emplace(classifier().labels(), maker_.emotions_);
    const int emotion = best(text, *to_reply_);
    return scores_[emotion] >= maker_.min_confidence_ ? emotion : kUnlabelled;
  }

  // Unlabelled when the labels are not emotions that the classifier knows.
  int hear(std::string_view text) {
    if (!std::exchange(has_heard_, true))  // grouped as they are when the model replies
      to_heard_ = optional_map(classifier().labels(), LabelSet(maker_.emotions_.names()));
    return to_heard_ ? best(text, *to_heard_) : kUnlabelled;
  }

  const PairMaker& maker_;
  WordSplitter splitter_;
  std::optional<ProfanityFilter> profanity_;
  std::unordered_map<const std::string*, int> own_emotions_;
  std::optional<Classifier> classifier_;
  std::optional<LabelMap> to_reply_, to_heard_;
  bool has_heard_ = false;
  std::string_view last_text_;
  const Classification* last_ = nullptr;
  std::vector<float> scores_;
};

PairMaker::PairMaker(Options& task, const std::vector<Source>& sources, ChineseUnit unit,
                     const LabelSet* inherited)
    : relabels_(task.has("label_with")),
      hears_(task.choice("heard_emotions", {"labels", "classifier"}) == "classifier"),
      classifier_(task.text("label_with", ClassifierOptions().model)),
      min_confidence_(task.number("min_confidence", 0, 0, 1)),
      reply_words_(task.integer("reply_words", 24, 1, 200)),
      keeps_profanity_(task.flag("keep_profanity", false)),
      unit_(unit) {
  const bool labelled = !relabels_ && std::ranges::all_of(sources, [](const Source& source) {
    return has_labels(source.parts[kTrain]);
  });
  const auto has_place = [&](const std::string& name) { return inherited->find(name).has_value(); };
  if (const std::string& named = task.text("labels"); !named.empty()) {
    emotions_ = LabelSet::load(named);
  } else if (inherited && (!labelled || std::ranges::all_of(label_names_in(sources), has_place))) {
    emotions_ = *inherited;
  } else {
    emotions_ = labelled ? labels_in(sources) : LabelSet::load("ekman");
  }
}

void PairMaker::add(const Records& records, const SourceRecipe& source, const Team& team,
                    Dialogues& dialogues) {
  const bool labelled = !relabels_ && has_labels(records);
  std::vector<std::size_t> places = {0};
  for (const StoredRecord& dialogue : records) places.push_back(places.back() + dialogue.turns.size());
  Verdicts verdicts(places.back());
  std::vector<std::unique_ptr<Judge>> judges(core_count());
  ProgressBar bar(fmt::format("Labelling {}", source.path.filename().string()));
  for_blocks(records.size(), [&](const Block& block) {
    if (!team.takes(block.number)) return;
    std::unique_ptr<Judge>& judge = judges[block.worker];
    if (!judge) judge = std::make_unique<Judge>(*this);
    for (std::size_t index = block.begin; index < block.end; ++index) {
      try {
        judge->judge(records[index], source, labelled, places[index], verdicts);
      } catch (const Error& error) {
        throw Error("{}:{}: {}", source.path.string(), records[index].line, error.what());
      }
    }
    if (block.worker == 0) bar.show(static_cast<double>(block.end) / records.size());
  });
  for (std::vector<int>* values : {&verdicts.heard, &verdicts.reply, &verdicts.reply_bytes})
    team.sum(*values);

  const std::optional<int> neutral = emotions_.neutral();
  std::size_t place = 0;
  for (const StoredRecord& dialogue : records) {
    const int first = dialogues.turns.size();
    for (int index = 0; index < std::ssize(dialogue.turns); ++index, ++place) {
      const StoredTurn& turn = dialogue.turns[index];
      if (index + 1 < std::ssize(dialogue.turns))
        dialogues.turns.push_back({turn.text, verdicts.heard[place], turn.speaker});
      const int emotion = verdicts.reply[place];
      too_long_ += emotion == kTooLong;
      profane_ += emotion == kProfane;
      unlabelled_ += emotion == kUnlabelled;
      if (emotion < 0 || (source.emotional_only && emotion == neutral)) continue;
      dialogues.pairs.push_back({first, first + index - 1, turn.text.substr(0, verdicts.reply_bytes[place]),
                                 emotion, turn.speaker, &source});
    }
  }
}

void PairMaker::report() const {
  if (too_long_ + profane_ + unlabelled_ == 0) return;
  note(
      "Replies left out: {} whose first sentence is over task.reply_words, {} with profanity, {} without a "
      "sure label.",
      too_long_, profane_, unlabelled_);
}

std::vector<std::string_view> Dialogues::texts() const {
  std::vector<std::string_view> all;
  all.reserve(2 * pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const Pair& pair = pairs[index];
    // The last reply is this post when the dialogue goes on, and the post has all of its words.
    if (index > 0 && pairs[index - 1].first == pair.first && pairs[index - 1].post + 1 == pair.post)
      all.pop_back();
    all.insert(all.end(), {turns[pair.post].text, pair.reply});
  }
  return all;
}

}  // namespace mien
