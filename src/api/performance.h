#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "engine/performance.h"
#include "mien/api/performer.hpp"

namespace mien::api {

// Checks the options. `on_sentence` is called before theirs.
mien::PerformanceOptions for_engine(const PerformanceOptions& options,
                                    std::function<void(const Sentence&)> on_sentence);

// The sentences that the caller has yet to take.
class SentenceLog {
 public:
  void add(const Sentence& sentence);
  std::vector<Sentence> take();

 private:
  std::mutex mutex_;
  std::deque<Sentence> sentences_;
};

struct Performance::State {
  std::shared_ptr<mien::Performance> text;
  std::shared_ptr<SentenceLog> log;  // the engine writes to it even after the last Performance has gone
};

}  // namespace mien::api
