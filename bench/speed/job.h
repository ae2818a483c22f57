#pragma once

#include <string>
#include <vector>

#include "base/json_object.h"
#include "corpus/reader.h"
#include "engine/replier.h"

namespace mien::bench {

// The command line. Each measurement reads the part that it needs.
struct Job {
  ReplierOptions models{.model = "reply-en", .decoding = {.candidates = 5}};
  std::vector<std::string> vector_paths;  // empty for the best one
  int rounds = 5;
  int limit = 0;  // texts from each split; 0 for all
  int working_bytes = 1 << 20;
  std::string train;
  std::string validation;
  std::string test;
  std::string dialogues;
  std::string onnx_library;
  std::vector<std::string> graphs;
  std::vector<std::string> fasttext_models;
  std::vector<std::string> fasttext_settings;
};

template <class T>
struct Splits {
  T validation;  // warms up, and chooses
  T test;        // is timed
};

using Texts = std::vector<Turn>;

// The first turn of each record, for `limit` records spread evenly over the corpus, or for all when it is 0.
Texts read_texts(const std::string& path, int limit, const std::string& split = {});

JsonObject measure_classifying(const Job& job);
JsonObject measure_replying(const Job& job);
JsonObject measure_latency(const Job& job);
JsonObject measure_limits(const Job& job);
JsonObject measure_turns(const Job& job);

}  // namespace mien::bench
