// A ranked reply: all of Replier::reply(), beside ONNX Runtime on only the encoder and the decoder's steps.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "decode/diverse.h"
#include "models/model_file.h"
#include "nn/cpu/cpu_backend.h"
#include "nn/cpu/kernels.h"
#include "onnx.h"
#include "race.h"

namespace mien::bench {
namespace {

// One live row of one of Mien's decoder steps.
struct Row {
  int parent;    // its row in the step before
  int previous;  // the word that it read
  int next;      // the word that Mien chose
};
using Step = std::vector<Row>;

// What Mien did with one post, for ONNX Runtime to repeat.
struct Trace {
  std::vector<std::int64_t> post;
  std::vector<std::int64_t> emotion;
  onnx::Value post_tensor;
  onnx::Value emotion_tensor;
  std::vector<Step> steps;
};

// All candidates share the first step, and each leaves after the step that ends it.
std::vector<Step> steps_of(std::span<const Candidate> candidates) {
  std::vector<Step> steps = {{{0, Vocabulary::kBoundary, candidates.front().words.front()}}};
  for (const Candidate& candidate : candidates) {
    const std::vector<int>& words = candidate.words;
    const std::size_t step_count = words.size() + (candidate.finished ? 1 : 0);
    steps.resize(std::max(steps.size(), step_count));
    int parent = 0;
    for (std::size_t step = 1; step < step_count; ++step) {
      steps[step].push_back(
          {parent, words[step - 1], step < words.size() ? words[step] : Vocabulary::kBoundary});
      parent = steps[step].size() - 1;
    }
  }
  return steps;
}

std::vector<Trace> trace(const ReplierOptions& options, const Texts& posts) {
  Replier replier(options);
  const std::shared_ptr<const LoadedModel> file = load_model(options.model);
  const Generator& model = file->generator();
  const std::unique_ptr<nn::Backend> backend = nn::make_cpu_backend(file->weights);
  const std::unique_ptr<Tokenizer> tokenizer = model.make_tokenizer();
  DiverseSearch search(model);
  std::vector<Trace> traces;
  for (const Turn& post : posts) {
    const int emotion = replier.emotions().require(replier.reply(post.text).front().emotion);
    std::vector<int> ids;
    tokenizer->encode(post.text, ids);
    const std::span<const int> read = std::span(ids).last(std::min<std::size_t>(ids.size(), model.window()));
    Trace& made = traces.emplace_back(Trace{{read.begin(), read.end()}, {emotion}});
    made.post_tensor = onnx::view(made.post.data(), {std::ssize(read), 1});
    made.emotion_tensor = onnx::view(made.emotion.data(), {1});
    made.steps = steps_of(search(*backend, read, emotion, options.candidates));
  }
  return traces;
}

// The names are those in bench/onnx_graphs.py. The state's tensors are made once for each count of rows.
class OnnxReplier {
 public:
  OnnxReplier(const Job& job, const Options::Values& sizes)
      : encoder_(job.graphs[0], {"post", "emotion"}, names({"hidden", "feeling"})),
        step_(job.graphs[1], names({"hidden", "feeling", "cell", "previous"}),
              {"new_hidden", "new_feeling", "new_cell", "word", "log_probability"}),
        previous_(job.models.candidates),
        words_(job.models.candidates),
        log_probabilities_(job.models.candidates) {
    const int most = job.models.candidates;
    const int hidden = std::stoi(sizes.at("hidden"));
    const std::array widths = {hidden, std::stoi(sizes.at("emotion")), hidden};
    for (int part = 0; part < kStates; ++part) {
      const std::vector<float> zeros(static_cast<std::size_t>(most) * widths[part]);
      states_[part] = {widths[part], zeros, zeros};
    }
    for (int rows = 1; rows <= most; ++rows) {
      Call& call = calls_.emplace_back();
      call.inputs.resize(kEncoding.size());
      for (State& state : states_) {
        call.inputs.push_back(keep(onnx::view(state.read.data(), {rows, state.width})));
        call.outputs.push_back(keep(onnx::view(state.written.data(), {rows, state.width})));
      }
      call.inputs.push_back(keep(onnx::view(previous_.data(), {rows})));
      call.outputs.push_back(keep(onnx::view(words_.data(), {rows, 1})));
      call.outputs.push_back(keep(onnx::view(log_probabilities_.data(), {rows, 1})));
    }
  }

  // Returns how many rows chose the word that Mien chose.
  int repeat(const Trace& trace) {
    // The encoder writes the first state where a step would.
    std::array<void*, kEncoding.size() + 2> encoded{};
    std::copy_n(calls_.front().outputs.begin(), 2, encoded.begin() + kEncoding.size());
    std::fill(states_.back().written.begin(), states_.back().written.end(), 0.0F);
    encoder_.run(std::array{trace.post_tensor.get(), trace.emotion_tensor.get()}.data(), encoded.data());
    std::array<onnx::Value, kEncoding.size()> encoding;
    std::transform(encoded.begin(), encoded.begin() + kEncoding.size(), encoding.begin(), onnx::adopt);

    int agreed = 0;
    for (const Step& step : trace.steps) {
      for (std::size_t row = 0; row < step.size(); ++row) {
        previous_[row] = step[row].previous;
        for (State& state : states_) {
          std::copy_n(&state.written[step[row].parent * state.width], state.width,
                      &state.read[row * state.width]);
        }
      }
      Call& call = calls_[step.size() - 1];
      std::copy_n(encoded.begin(), kEncoding.size(), call.inputs.begin());
      step_.run(call.inputs.data(), call.outputs.data());
      for (std::size_t row = 0; row < step.size(); ++row) agreed += words_[row] == step[row].next;
    }
    return agreed;
  }

 private:
  static constexpr int kStates = 3;  // hidden, feeling, cell
  static constexpr std::array kEncoding = {"summary",    "post_keys", "post_values", "lexicon_keys",
                                           "lexicon",    "head_bias", "gate_bias",   "word_bias",
                                           "first_word", "end_word"};

  struct State {
    int width = 0;
    std::vector<float> read;
    std::vector<float> written;
  };
  struct Call {
    std::vector<void*> inputs;
    std::vector<void*> outputs;
  };

  static std::vector<const char*> names(std::initializer_list<const char*> after_encoding) {
    std::vector<const char*> all(kEncoding.begin(), kEncoding.end());
    all.insert(all.end(), after_encoding);
    return all;
  }

  void* keep(onnx::Value tensor) { return tensors_.emplace_back(std::move(tensor)).get(); }

  onnx::Session encoder_;
  onnx::Session step_;
  std::array<State, kStates> states_;
  std::vector<std::int64_t> previous_;
  std::vector<std::int64_t> words_;
  std::vector<float> log_probabilities_;
  std::vector<onnx::Value> tensors_;
  std::vector<Call> calls_;
};

Contender mien_on(const std::string& vector_path, const Job& job, const Splits<Texts>& posts) {
  return {vector_path, [&] {
            nn::force_vector_path(vector_path);
            const auto replier = std::make_shared<Replier>(job.models);
            return passes_over(posts, [replier](const Turn& post) { replier->reply(post.text); });
          }};
}

}  // namespace

JsonObject measure_replying(const Job& job) {
  if (job.graphs.size() != 2) throw UsageError("give --graph twice: the encoder's, then the step's");
  onnx::load_library(job.onnx_library);
  const Splits<Texts> posts{read_texts(job.dialogues, job.limit, "validation"),
                            read_texts(job.dialogues, job.limit, "test")};
  const Splits<std::vector<Trace>> traces{trace(job.models, posts.validation), trace(job.models, posts.test)};
  OnnxReplier peer(job, load_model(job.models.model)->spec().options.values());

  std::size_t steps = 0;
  std::size_t rows = 0;
  std::size_t agreed = 0;
  for (const Trace& post : traces.test) {
    steps += post.steps.size();
    for (const Step& step : post.steps) rows += step.size();
    agreed += peer.repeat(post);
  }
  std::vector<Contender> contenders;
  contenders.reserve(job.vector_paths.size() + 1);
  for (const std::string& path : job.vector_paths) contenders.push_back(mien_on(path, job, posts));
  contenders.push_back(
      {"onnx", [&] { return passes_over(traces, [&peer](const Trace& post) { peer.repeat(post); }); }});
  return JsonObject()
      .add("texts", posts.test.size())
      .add("steps", steps)
      .add("rows", rows)
      .add("agreed", agreed)
      .add("contenders", race(contenders, job.rounds));
}

}  // namespace mien::bench
