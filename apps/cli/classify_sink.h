#pragma once

#include <memory>
#include <string>

#include "corpus/text_source.h"
#include "engine/driving_words.h"

namespace mien::cli {

struct SinkOptions {
  std::string output;  // empty for standard output
  bool json = false;
  bool all_scores = false;
  bool explain = false;
};

// A row on its way from the input to the output.
struct Item {
  Row row;
  std::string line;  // its result, for outputs that are lines of text
  bool supported = true;
  std::optional<std::vector<DrivingWord>> words;  // with --explain
};

// Where the results of `mien classify` go.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  // Puts the result into the item. Many threads call it at once.
  virtual void render(const Classification& result, const Classifier& classifier, Item& item) const = 0;
  // One thread calls it, in input order.
  virtual void write(const Item& item) = 0;
  virtual void finish() {}
};

// Throws a UsageError on options that do not go together.
void check_sink_options(const SinkOptions& options);

// `file` is null for standard output.
std::unique_ptr<ResultSink> open_sink(const SinkOptions& options, OutputFile* file, TextSource& source,
                                      const LabelSet& labels);

}  // namespace mien::cli
