#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classifier.h"

namespace mien {

struct Reply {
  std::string text;
  std::string emotion;  // of the reply
  std::string heard;    // of the turn that it answers
};

struct ReplierOptions {
  std::string model = "reply-en";  // a shipped model's name, or a file
  ClassifierOptions classifier;    // hears the turn and ranks the candidates
  int candidates = 5;              // replies that are written and ranked
};

// How likely a model finds a given reply.
struct Likelihood {
  double log_probability = 0;  // natural logarithm, summed over the words and the reply's end
  int words = 0;               // the reply's end included
};

// A turn to ranked replies. One Replier serves one thread; copies share the weights.
class Replier {
 public:
  explicit Replier(const ReplierOptions& options = {});
  Replier(const Replier& other);
  Replier(Replier&&) noexcept;
  ~Replier();

  // At most `count` different replies, best first. Without `emotion` (an index into emotions()), it is chosen
  // from the one that was heard.
  std::vector<Reply> reply(std::string_view turn, std::optional<int> emotion = {}, int count = 1);
  // Lays the weights out for speed now, which the first reply would otherwise wait for.
  void warm_up();
  Likelihood likelihood(std::string_view turn, std::string_view reply, int emotion);

  const LabelSet& emotions() const;
  // The folded words of one emotion's lexicon.
  std::vector<std::string> emotion_words(int emotion) const;
  // Equal for two models exactly when their perplexities can be compared.
  std::size_t vocabulary_hash() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mien
