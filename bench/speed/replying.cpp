// A ranked reply: hearing a post and all of Replier::reply(), beside ONNX Runtime on only the network.
#include <algorithm>

#include "base/error.h"
#include "decode/screening.h"
#include "engine/dialogue_model.h"
#include "nn/cpu/kernels.h"
#include "onnx_replier.h"
#include "race.h"

namespace mien::bench {
namespace {

// All candidates share the first step, and each leaves after the step that ends it.
std::vector<Step> steps_of(std::span<const Candidate> candidates) {
  std::vector<Step> steps = {{{0, Vocabulary::kBoundary, candidates.front().words().front()}}};
  for (const Candidate& candidate : candidates) {
    const std::span<const int> words = candidate.words();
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

// The best word at each step of a candidate.
std::vector<int> best_words(DialogueModel& model, const Prompts& prompt, const Candidate& candidate) {
  const nn::Tensor rows = model.generator()
                              .force(model.backend(), prompt, {candidate.words(), {&candidate.length, 1}})
                              .words.log_probabilities;
  std::vector<int> words(rows.rows);
  for (std::size_t row = 0; row < words.size(); ++row) {
    const float* values = &model.backend().read(rows)[row * rows.cols];
    words[row] = prompt.shortlist.word_at(nn::kernels().arg_max(values, rows.cols));
  }
  return words;
}

// The posts are answered in each emotion in turn.
std::vector<Trace> trace(const ReplierOptions& options, const Texts& posts) {
  DialogueModel model(load_model(options.model));
  Search search(model.generator());
  std::vector<Trace> traces;
  for (const Turn& post : posts) {
    const int emotion = traces.size() % model.spec().labels.size();
    const Prompts unscreened = model.prompt(std::array{HistoryTurn{post.text}}, emotion);
    Prompts prompt = unscreened;
    prompt.shortlist = screen_words(model.backend(), model.spec(), prompt, model.generator().common_words());
    const std::span<const Candidate> candidates =
        search(model.backend(), prompt, options.decoding.search, options.decoding.candidates);
    Trace& made = traces.emplace_back(Trace{
        post.text, {prompt.posts.ids.begin(), prompt.posts.ids.end()}, {emotion}, steps_of(candidates)});
    made.words = prompt.shortlist.blocks.empty() ? model.spec().vocabulary.size()
                                                 : prompt.shortlist.blocks.size() * nn::kOutputBlock;
    for (const Candidate& candidate : candidates) {
      const std::vector<int> screened = best_words(model, prompt, candidate);
      const std::vector<int> all = best_words(model, unscreened, candidate);
      const std::size_t first = &candidate == candidates.data() ? 0 : 1;
      for (std::size_t step = first; step < all.size() - !candidate.finished; ++step)
        made.unscreened += screened[step] == all[step];
    }
  }
  return traces;
}

Contender mien_on(const std::string& vector_path, const Job& job, const Splits<std::vector<Trace>>& posts) {
  return {vector_path, [&] {
            nn::force_vector_path(vector_path);
            const auto replier = std::make_shared<Replier>(job.models);
            return passes_over(posts, [replier](const Trace& post) {
              replier->reply(std::array{replier->hear(post.text)}, {static_cast<int>(post.emotion[0])});
            });
          }};
}

}  // namespace

JsonObject measure_replying(const Job& job) {
  if (job.graphs.size() != 4)
    throw UsageError("give --graph four times, in the order of bench/onnx_replier.py");
  onnx::load_library(job.onnx_library);
  Splits<std::vector<Trace>> traces{trace(job.models, read_texts(job.dialogues, job.limit, "validation")),
                                    trace(job.models, read_texts(job.dialogues, job.limit, "test"))};
  OnnxReplier peer(job, load_model(job.models.model)->spec().options.values());
  for (Trace& post : traces.validation) peer.prepare(post);

  std::size_t steps = 0;
  std::size_t rows = 0;
  std::size_t tokens = 0;
  std::size_t words = 0;
  std::size_t agreed = 0;
  std::size_t unscreened = 0;
  for (Trace& post : traces.test) {
    peer.prepare(post);
    steps += post.steps.size();
    for (const Step& step : post.steps) rows += step.size();
    tokens += post.post.size();
    words += post.words;
    agreed += peer.write(post);
    unscreened += post.unscreened;
  }
  std::vector<Contender> contenders;
  contenders.reserve(job.vector_paths.size() + 2);
  for (const std::string& path : job.vector_paths) contenders.push_back(mien_on(path, job, traces));
  for (const bool ranks : {true, false}) {
    contenders.push_back({"onnx", [&, ranks] {
                            return passes_over(traces, [&peer, ranks](const Trace& post) {
                              peer.write(post);
                              if (ranks) peer.rank(post);
                            });
                          }});
  }
  return JsonObject()
      .add("texts", traces.test.size())
      .add("steps", steps)
      .add("rows", rows)
      .add("tokens", tokens)
      .add("words", words)
      .add("agreed", agreed)
      .add("unscreened", unscreened)
      .add("contenders", race(contenders, job.rounds));
}

}  // namespace mien::bench
