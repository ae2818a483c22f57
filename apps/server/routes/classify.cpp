#include "base/error.h"
#include "server/routes.h"

namespace mien::server {

Response classify(Call& call) {
  const Fields fields = call.fields();
  fields.allow_only({"text", "texts", "labels", "words"});
  const bool explains = fields.flag("words");
  const bool is_batch = fields.has("texts");
  if (is_batch == fields.has("text")) throw Error("give either `text` or `texts`");
  if (explains || is_batch) call.move_to(Lane::work);

  Desk::Labeller& labeller = call.labeller(fields.text_or("labels"));
  Response response;
  response.body.reserve(1024);
  const auto add = [&](std::string_view text) {
    Classifier& classifier = labeller.classifier;
    const auto words = explains ? std::optional(driving_words(classifier, text)) : std::nullopt;
    labeller.json.append(text, {}, classifier.classify(text), classifier, words, response.body);
  };
  if (!is_batch) {
    add(fields.text("text"));
    return response;
  }
  response.body = R"({"results":[)";
  for (const std::string_view text : fields.texts("texts", explains ? kMaxExplained : kMaxBatch)) {
    if (response.body.back() != '[') response.body += ',';
    add(text);
  }
  response.body += "]}";
  return response;
}

}  // namespace mien::server
