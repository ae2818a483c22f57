#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/classification_json.h"
#include "engine/talk/responder.h"
#include "motion/action.h"
#include "server/conversations.h"
#include "server/gate.h"
#include "server/metrics.h"
#include "server/show.h"

namespace mien::server {

// The limits that the user can set.
struct Allowances {
  int conversations = 1000;
  double conversation_seconds = 3600;
  double idle_seconds = 60;
};

struct ApiOptions {
  ResponderOptions responder;
  PerformerOptions performer;  // those of the show's, for results that are returned and not performed
  Gate gate{GateOptions()};
  std::string emotion;               // of replies and texts whose request names none; empty to choose each
  int candidates = 1;                // that are written for each turn of a conversation
  Conversation opening;              // what a new conversation starts with
  bool starts_in_reasoning = false;  // see PerformanceOptions
  Allowances allowed;
};

// What all requests share. Any thread may use it.
struct Services {
  // Loads the models, so that a wrong one shows before the first request.
  Services(ApiOptions given, Show& running);

  bool has_llm() const { return !options.responder.llm.url.empty(); }

  const ApiOptions options;
  const Classifier classifier;  // each Desk copies these two
  const Responder responder;
  const bool classifies_quickly;  // enough for a network thread, as a large model of the user's may not
  const std::map<std::string, LabelSet> label_sets;  // the built-in ones that the classifier can answer in
  const std::vector<Action> actions;
  Show& show;
  Conversations conversations;
  Metrics metrics;
};

// One thread's models and connections, each made when it is first needed.
class Desk {
 public:
  struct Labeller {
    Classifier classifier;
    ClassificationJson json{classifier.labels()};
  };

  explicit Desk(const Services& services) : services_(services) {}

  // `set` is one of Services::label_sets, or empty for the model's own labels. It is never opened as a file.
  Labeller& labeller(const std::string& set = {});
  Responder& responder();
  // For /chat/completions of --llm.
  HttpClient& llm();

 private:
  const Services& services_;
  std::map<std::string, Labeller> labellers_;
  std::optional<Responder> responder_;
  std::optional<HttpClient> llm_;
};

}  // namespace mien::server
