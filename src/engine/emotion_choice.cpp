#include "engine/emotion_choice.h"

#include <vector>

namespace mien {

// The most probable answer is nearly always the corpus's commonest emotion, whatever was heard. So
// P(reply | heard) is weighed by how much the heard emotion raises it: the score is P(reply | heard)^2 /
// P(reply), without the factors that all replies share.
int choose_reply_emotion(std::span<const float> counts, const LabelSet& emotions, int heard) {
  const int size = emotions.size();
  std::vector<float> scores(size);
  for (int reply = 0; reply < size; ++reply) {
    float overall = 0;
    for (int row = 0; row < size; ++row) overall += counts[row * size + reply];
    const float given = counts[heard * size + reply];
    scores[reply] = overall > 0 ? given * given / overall : 0;
    // People do answer anger with anger, but a character should not turn it on its user unasked.
    const std::string name = canonical_emotion(emotions[reply]);
    if (name == "anger" || name == "disgust" || name == "hate") scores[reply] = -1;
  }
  const int best = best_label(scores);
  return scores[best] > 0 ? best : emotions.neutral().value_or(best);
}

}  // namespace mien
