#pragma once

#include "base/json_object.h"

// Results as the command line and the server print them.
namespace mien {

struct Intent;
struct Reply;
struct SpokenSentence;

JsonObject reply_json(const Intent& intent, const Reply& reply);
// The sentence's fields go after those of `json`.
JsonObject sentence_json(const SpokenSentence& sentence, JsonObject json = {});

}  // namespace mien
