#include "train/reply_examples.h"

#include <algorithm>

#include "corpus/overlap.h"
#include "nn/layers.h"

namespace mien {

TokenStore encode_replies(const Dialogues& dialogues, const Vocabulary& words, const WordReading& reading) {
  return TokenStore::encode_all(
      dialogues.pairs.size(), [&] { return std::make_unique<WordTokenizer>(words, reading); },
      [&](Tokenizer& tokenizer, std::size_t pair, std::vector<int>& ids) {
        tokenizer.encode(dialogues.pairs[pair].reply, ids);
      });
}

ReplyExamples::ReplyExamples(const Dialogues& dialogues, const Generator& model, TokenStore replies)
    : replies_(std::move(replies)) {
  turns_ = TokenStore::encode_all(
      dialogues.turns.size(), [&] { return model.make_tokenizer(); },
      [&](Tokenizer& tokenizer, std::size_t turn, std::vector<int>& ids) {
        tokenizer.encode(dialogues.turns[turn].text, ids);
        if (std::ssize(ids) > model.window()) ids.erase(ids.begin(), ids.end() - model.window());
      });
  for (const Dialogues::HeardTurn& turn : dialogues.turns) {
    turn_emotions_.push_back(turn.emotion);
    speakers_.push_back(turn.speaker);
  }
  turns_.add(std::array{Vocabulary::kBoundary});
  turn_emotions_.push_back(-1);
  speakers_.push_back(-1);
  for (const Dialogues::Pair& pair : dialogues.pairs) {
    const int first = std::max(pair.first, pair.post + 1 - model.turn_window());
    examples_.push_back({first, pair.post, pair.emotion, pair.speaker});
  }
}

std::size_t ReplyExamples::hash() const {
  std::size_t hash = combined_key(turns_.hash(), replies_.hash());
  for (const Example& example : examples_) hash = combined_key(hash, example.emotion);
  return hash;
}

ForcedOutputs ReplyExamples::force(nn::Backend& backend, const Generator& model, Batch batch,
                                   const PromptNoise& noise) const {
  std::vector<int> posts;
  std::vector<int> turns;
  std::vector<int> lengths;
  std::vector<int> own;
  for (const int index : batch) {
    Example example = examples_[index];
    if (happens(noise.dialogue, ~noise.seed, index)) example.first = example.post = turns_.size() - 1;
    posts.push_back(example.post);
    lengths.push_back(example.post + 1 - example.first);
    for (int turn = example.first; turn <= example.post; ++turn) {
      turns.push_back(turn);
      own.push_back(speakers_[turn] == example.speaker);
    }
  }
  Prompts prompts{
      .posts = turns_.batch(backend, posts, noise.word, noise.seed),
      .emotions = nn::generate(backend, batch.size(), [&](int row) { return emotion(batch[row]); })};
  if (model.turn_window() > 0) {
    prompts.turns = {model.encode_turns(backend, turns_.batch(backend, turns, noise.word, noise.seed),
                                        nn::pick(backend, turn_emotions_, turns)),
                     lengths};
    prompts.own = own;
  }
  return model.force(backend, prompts, replies_.batch(backend, batch));
}

}  // namespace mien
