#include "decode/diverse.h"

#include <algorithm>
#include <cmath>

#include "nn/cpu/kernels.h"
#include "nn/layers.h"

namespace mien {
namespace {

// Greedy decoding loops: it says a word twice in a row, or a pair of words again.
bool repeats(std::span<const int> words, int next) {
  if (words.empty()) return false;
  const std::array pair = {words.back(), next};
  return next == words.back() ||
         std::search(words.begin(), words.end(), pair.begin(), pair.end()) != words.end();
}

}  // namespace

DiverseSearch::DiverseSearch(const Generator& model) : model_(model) {
  for (const std::string_view stop : {".", "!", "?", "。"}) {
    if (const int id = model.spec().vocabulary.find(stop); id != Vocabulary::kUnknown) stops_.push_back(id);
  }
}

// People leave out the last stop, and the model learns that too.
int DiverseSearch::punctuated(int next, const Candidate& candidate,
                              std::span<const float> log_probabilities) const {
  if (next != Vocabulary::kBoundary || candidate.words.empty() || stops_.empty() ||
      !is_word(model_.spec().vocabulary.spelling(candidate.words.back()))) {
    return next;
  }
  return *std::max_element(stops_.begin(), stops_.end(),
                           [&](int a, int b) { return log_probabilities[a] < log_probabilities[b]; });
}

int DiverseSearch::best_next(const Candidate& candidate, std::span<const float> log_probabilities) {
  const auto is_allowed = [&](int word) {
    if (word == Vocabulary::kUnknown) return false;
    if (!candidate.words.empty()) return !repeats(candidate.words, word);
    return is_word(model_.spec().vocabulary.spelling(word)) &&
           std::count(first_words_.begin(), first_words_.end(), word) == 0;
  };
  const auto arg_max = nn::kernels().arg_max;
  int word = arg_max(log_probabilities.data(), log_probabilities.size());
  if (is_allowed(word)) return word;
  allowed_.assign(log_probabilities.begin(), log_probabilities.end());
  do {
    allowed_[word] = -INFINITY;
    word = arg_max(allowed_.data(), allowed_.size());
  } while (std::isfinite(allowed_[word]) && !is_allowed(word));
  return std::isfinite(allowed_[word]) ? word : Vocabulary::kBoundary;
}

std::span<const Candidate> DiverseSearch::operator()(nn::Backend& backend, std::span<const int> post,
                                                     int emotion, int count) {
  backend.reset();
  const int length = post.size();
  DecoderState state;
  const Encoding encoding = model_.encode(backend, {{post, {&length, 1}}, {&emotion, 1}}, state);
  // These outlive the steps' scratch memory. Every row answers prompt 0.
  const nn::Integers prompts = nn::generate(backend, count, [](int) { return 0; });
  const std::span<int> previous = backend.integers(count);
  const std::span<int> candidate_of_row = backend.integers(count);
  const std::span<int> kept_rows = backend.integers(count);
  const std::size_t mark = backend.mark();
  candidates_.resize(std::max<std::size_t>(candidates_.size(), count));
  for (int row = 0; row < count; ++row) {
    candidates_[row].words.clear();
    candidates_[row].log_probability = 0;
    candidates_[row].finished = false;
    candidate_of_row[row] = row;
  }
  first_words_.clear();
  previous[0] = Vocabulary::kBoundary;

  for (int position = 0, live = count; position < kMaxWords && live > 0; ++position) {
    const nn::Tensor features = model_.step(backend, encoding, state, previous.first(state.prompts.size()));
    const nn::Tensor next = model_.head(backend, encoding, features, state.prompts);
    const std::span<const float> values = backend.read(next);
    int kept = 0;
    for (int slot = 0; slot < live; ++slot) {
      const int row = position == 0 ? 0 : slot;  // all candidates branch from the one first step
      const std::span<const float> log_probabilities =
          values.subspan(static_cast<std::size_t>(row) * next.cols, next.cols);
      Candidate& candidate = candidates_[candidate_of_row[slot]];
      const int word = punctuated(best_next(candidate, log_probabilities), candidate, log_probabilities);
      candidate.log_probability += log_probabilities[word];
      candidate.finished = word == Vocabulary::kBoundary;
      if (candidate.finished) continue;
      if (position == 0) first_words_.push_back(word);
      candidate.words.push_back(word);
      previous[kept] = word;
      candidate_of_row[kept] = candidate_of_row[slot];
      kept_rows[kept++] = row;
    }
    live = kept;
    state.select(backend, kept_rows.first(live));
    state.prompts = prompts.first(live);
    backend.rewind(mark, state.tensors());
  }
  return std::span(candidates_).first(first_words_.size());
}

}  // namespace mien
