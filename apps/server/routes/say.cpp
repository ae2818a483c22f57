#include <utility>

#include "base/error.h"
#include "engine/result_json.h"
#include "server/encoding.h"
#include "server/live_client.h"
#include "server/routes.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

// The list is complete once the performance is over.
std::shared_ptr<std::vector<JsonObject>> collect_sentences(PerformanceOptions& options) {
  auto sentences = std::make_shared<std::vector<JsonObject>>();
  options.started = [sentences](const SpokenSentence& sentence) {
    sentences->push_back(sentence_json(sentence));
  };
  return sentences;
}

// On a performer of its own, so that it starts at rest and at time 0, and moves nothing.
Response render(const Call& call, const std::string& text, PerformanceOptions options, bool as_wav) {
  if (text.size() > kMaxRenderedBytes)
    throw Refusal(413, "a text to return has at most {} bytes", kMaxRenderedBytes);
  PerformerOptions alone = call.services.options.performer;
  call.move_to(alone.voice.server.empty() ? Lane::work : Lane::waiting);
  const auto sentences = collect_sentences(options);
  Performer performer(alone);
  const std::shared_ptr<Performance> performance = performer.begin(std::move(options));
  performance->end(text);
  performer.close();

  Samples samples;
  std::vector<std::vector<double>> frames;
  const auto require_client = [&] {
    if (call.peer.gone()) throw Refusal::given_up();
  };
  for (Moment moment; performer.render(moment, require_client);) {
    if ((frames.size() + 1) % kFramesPerSecond == 0) require_client();
    if (frames.size() == kMaxRenderedSeconds * kFramesPerSecond) {
      throw Refusal(413, "the speech would last more than {} seconds", kMaxRenderedSeconds);
    }
    samples.insert(samples.end(), moment.samples.begin(), moment.samples.end());
    frames.push_back(std::move(moment.frame.values.front()));
  }
  performance->wait();
  if (sentences->empty()) {
    throw Error("nothing to say: the text has no words in English or Chinese, outside reasoning and code");
  }
  std::string wav = wav_bytes(samples, performer.sample_rate());
  if (as_wav) return {.body = std::move(wav), .type = "audio/wav"};

  const Rig& rig = performer.rigs().front();
  JsonObject json = frames_json(rig, frames).add("rig", rig.name()).add("sentences", *sentences);
  json.add("sample_rate", performer.sample_rate());
  json.add("seconds", static_cast<double>(frames.size()) / kFramesPerSecond);
  return {json.add("audio", base64(wav)).text()};
}

}  // namespace

Response say(Call& call) {
  const Fields fields = call.fields();
  fields.allow_only({"text", "emotion", "intensity", "output", "wait", "interrupt"});
  const std::string& text = fields.text("text");
  if (trimmed(text).empty()) throw Error("nothing to say: the text is empty");
  PerformanceOptions options = performance_options(fields, call.services);
  const std::string output = fields.text_or("output", "perform");
  if (output == "wav" || output == "json") return render(call, text, std::move(options), output == "wav");
  if (output != "perform") throw Error("`output` must be perform, wav or json");

  require_performable(text.size());
  const bool waits = fields.flag("wait");
  if (waits) call.move_to(Lane::waiting);
  const auto sentences = waits ? collect_sentences(options) : nullptr;
  const Act act = call.services.show.begin(std::move(options), fields.flag("interrupt"));
  act.performance->end(text);
  if (!waits) return {act.ticket().text(), 202};
  const Heard heard = act.performance->wait();
  JsonObject json;
  json.add("id", act.id).add("heard", heard.text).add("cancelled", heard.cancelled);
  return {json.add("sentences", *sentences).text()};
}

Response cancel(Call& call) {
  const Fields fields = call.fields();
  fields.allow_only({"id"});
  return {JsonObject().add("cancelled", call.services.show.cancel(fields.whole_number("id"))).text()};
}

}  // namespace mien::server
