#pragma once

#include <array>

#include "job.h"
#include "onnx.h"

namespace mien::bench {

// One live row of one of Mien's decoder steps.
struct Row {
  int parent;    // its row in the step before
  int previous;  // the word that it read
  int next;      // the word that Mien chose
};
using Step = std::vector<Row>;

// What Mien did with one post, for ONNX Runtime to repeat.
struct Trace {
  std::string text;
  std::vector<std::int64_t> post;
  std::vector<std::int64_t> emotion;
  std::vector<Step> steps;
  int unscreened = 0;     // rows whose best word is the same without screening
  std::size_t words = 0;  // that the output layer scores

  // From OnnxReplier::prepare().
  std::vector<std::int64_t> chosen;
  onnx::Value post_tensor, emotion_tensor, states_tensor, chosen_tensor, scores_tensor;
};

// The names are those in bench/onnx_replier.py. Every tensor is made before the clock starts.
class OnnxReplier {
 public:
  OnnxReplier(const Job& job, const Options::Values& sizes);

  void prepare(Trace& trace);
  // Encodes and decodes. Returns how many rows chose the word that Mien chose.
  int write(const Trace& trace);
  // Scores the same words without the post.
  void rank(const Trace& trace);

 private:
  static constexpr std::array kEncoding = {
      "summary",    "post_keys",  "post_values", "lexicon_keys", "lexicon",    "head_bias", "copy_keys",
      "post_words", "same_words", "gate_bias",   "word_bias",    "first_word", "end_word"};
  using Encoding = std::array<onnx::Value, kEncoding.size()>;

  struct State {
    int width = 0;
    std::vector<float> read;
    std::vector<float> written;
  };
  // One for each count of rows.
  struct Call {
    std::vector<void*> inputs;
    std::vector<void*> outputs;
  };

  static std::vector<const char*> names(std::initializer_list<const char*> after_encoding);
  void* keep(onnx::Value tensor) { return tensors_.emplace_back(std::move(tensor)).get(); }
  Encoding encode(void* post, void* emotion);
  void run_step(const onnx::Session& session, const Encoding& encoding, const Step& step);

  onnx::Session encoder_, writing_, reading_, scoring_;
  std::array<State, 3> states_;  // hidden, feeling, cell
  std::vector<std::int64_t> previous_, words_;
  std::vector<float> log_probabilities_, all_states_, scores_;
  std::int64_t boundary_ = Vocabulary::kBoundary;
  onnx::Value no_post_;
  std::vector<onnx::Value> tensors_;
  std::vector<Call> calls_;
};

}  // namespace mien::bench
