#include "decode/ranking.h"

#include <algorithm>
#include <cmath>

#include "nn/layers.h"

namespace mien {
namespace {

// Beside the mean log-probability of a word, whose weight is 1. They were chosen on validation posts: more
// weight on the post gives more varied replies, of which fewer are grammatical.
constexpr float kFeelingWeight = 1.5F;
constexpr float kPostWeight = 0.1F;
constexpr float kStockWeight = 0.35F;
// A reply that is more likely than e to this power whatever was said is a stock phrase.
constexpr float kStockLikelihood = -9;
constexpr float kUnfinishedPenalty = 10;

}  // namespace

void log_likelihoods(nn::Backend& backend, const Generator& model, const Prompts& prompt,
                     const nn::TokenBatch& replies, std::vector<float>& totals) {
  const ForcedOutputs forced = model.force(backend, prompt, replies);
  const std::span<const float> values = backend.read(forced.words.log_probabilities);
  const nn::Integers reply_of_row = nn::sequence_of_rows(backend, forced.lengths);
  totals.assign(replies.size(), 0);
  for (std::size_t row = 0; row < reply_of_row.size(); ++row)
    totals[reply_of_row[row]] += values[row * forced.words.log_probabilities.cols + forced.targets[row]];
}

void unprompted_likelihoods(nn::Backend& backend, const Generator& model, Prompts prompt,
                            std::span<const Candidate> candidates, std::vector<float>& totals) {
  const nn::Integers one = nn::repeated(backend, 1, 1);
  prompt.posts = {nn::repeated(backend, 1, Vocabulary::kBoundary), one};
  prompt.turns = {model.encode_turns(backend, prompt.posts, nn::repeated(backend, 1, -1)), one};
  prompt.own = nn::repeated(backend, 1, 0);

  const std::span<int> words = backend.integers(candidates.size() * Candidate::kMaxWords);
  auto end = words.begin();
  for (const Candidate& candidate : candidates) end = std::ranges::copy(candidate.words(), end).out;
  const nn::Integers lengths =
      nn::generate(backend, candidates.size(), [&](int candidate) { return candidates[candidate].length; });
  log_likelihoods(backend, model, prompt, {{words.begin(), end}, lengths}, totals);
}

float rank_score(const Candidate& candidate, float unprompted, float feeling) {
  const float steps = candidate.length + 1.0F;
  return candidate.log_probability / steps + kPostWeight * (candidate.log_probability - unprompted) / steps -
         kStockWeight * std::max(0.0F, unprompted - kStockLikelihood) +
         kFeelingWeight * std::log(feeling + 0.01F) - (candidate.finished ? 0 : kUnfinishedPenalty);
}

bool recites(const ModelSpec& spec) {
  constexpr double kByHeart = 3;  // models of free conversation have 20 or more
  const auto perplexity = spec.card.figures.find("validation perplexity");
  return perplexity != spec.card.figures.end() && perplexity->second < kByHeart;
}

}  // namespace mien
