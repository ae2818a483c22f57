#include <atomic>
#include <cstdlib>
#include <new>

#include "decode/diverse.h"
#include "engine/classifier.h"
#include "engine/emotion_choice.h"
#include "support/helpers.h"
#include "support/tiny_model.h"

namespace {
std::atomic<long> allocations = 0;
}

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace mien {
namespace {

TEST(SteadyState, ClassifyingAndDecodingDoNotAllocate) {
  Classifier classifier({.labels = "ekman"});
  TinyModel tiny("desg");
  nn::Backend& cpu = tiny.cpu();
  DiverseSearch search(tiny.generator());
  const std::vector<int> post = {3, 4, 5};
  const auto work = [&] {
    classifier.classify("What a wonderfull day, 真開心!");
    search(cpu, post, 0, 5);
  };
  work();
  const long before = allocations;
  work();
  EXPECT_EQ(allocations, before);
}

TEST(EmotionChoice, PrefersWhatTheHeardEmotionRaisesButNeverAnger) {
  const LabelSet emotions({"neutral", "sad", "angry"});
  const std::vector<float> counts = {900, 50, 50, 60, 40, 0, 30, 5, 65};
  EXPECT_EQ(choose_reply_emotion(counts, emotions, 0), 0);
  EXPECT_EQ(choose_reply_emotion(counts, emotions, 1), 1);
  EXPECT_EQ(choose_reply_emotion(counts, emotions, 2), 0);
}

}  // namespace
}  // namespace mien
