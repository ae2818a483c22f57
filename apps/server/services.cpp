#include "server/services.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/resources.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

Responder ready_responder(const ApiOptions& options) {
  Responder responder(options.responder);
  if (!options.emotion.empty()) responder.emotions().require(options.emotion);
  const ReplierOptions& replier = options.responder.replier;
  // The user's own model is loaded already, and may know either language.
  if (replier.model.empty()) responder.warm_up(replier.classifier.language.value_or(Language::english));
  return responder;
}

bool is_quick(Classifier classifier) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    classifier.classify("What a lovely morning it is, and how glad I am to see you!");
    if (std::chrono::steady_clock::now() - start < std::chrono::microseconds(200)) return true;
  }
  return false;
}

std::map<std::string, LabelSet> sets_for(const LabelSet& own) {
  std::map<std::string, LabelSet> sets;
  for (const std::string& name : resource_names("assets/labels", ".toml")) {
    LabelSet set = LabelSet::load(name);
    const auto has_place = [&](const std::string& label) { return set.find(label).has_value(); };
    if (std::ranges::any_of(own.names(), has_place)) sets.emplace(name, std::move(set));
  }
  return sets;
}

}  // namespace

Services::Services(ApiOptions given, Show& running)
    : options(std::move(given)),
      classifier(options.responder.replier.classifier),
      responder(ready_responder(options)),
      classifies_quickly(is_quick(classifier)),
      label_sets(sets_for(classifier.labels())),
      actions(load_actions(running.performer().rigs(), options.performer.actions)),
      show(running),
      conversations(options.allowed.conversations, options.allowed.conversation_seconds) {}

Desk::Labeller& Desk::labeller(const std::string& set) {
  if (const auto found = labellers_.find(set); found != labellers_.end()) return found->second;
  if (set.empty()) return labellers_.emplace(set, Labeller{services_.classifier}).first->second;
  ClassifierOptions options = services_.options.responder.replier.classifier;
  options.labels = folded(set);
  if (!services_.label_sets.contains(options.labels)) {
    std::vector<std::string> names;
    names.reserve(services_.label_sets.size());
    for (const auto& [name, labels] : services_.label_sets) names.push_back(name);
    throw Error("`labels` must be one of the built-in sets: {}", fmt::join(names, ", "));
  }
  if (options.labels != set) return labeller(options.labels);
  return labellers_.emplace(set, Labeller{Classifier(options)}).first->second;
}

Responder& Desk::responder() { return responder_ ? *responder_ : responder_.emplace(services_.responder); }

HttpClient& Desk::llm() { return llm_ ? *llm_ : llm_.emplace(llm_client(services_.options.responder.llm)); }

}  // namespace mien::server
