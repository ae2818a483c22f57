// Times one feature through the public C++ or C API, for bench/interfaces.py:
//
//   bench_interfaces c++|c FEATURE TEXTS_A_CALL < lines
//
// It prints each call's seconds on a line.
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "mien/mien.h"
#include "mien/mien.hpp"

namespace {

using Texts = std::span<const char* const>;
using Features = std::map<std::string, std::function<void(Texts)>>;

void time_calls(const std::function<void(Texts)>& call, Texts texts, std::size_t size) {
  for (; texts.size() >= size; texts = texts.subspan(size)) {
    const auto start = std::chrono::steady_clock::now();
    call(texts.first(size));
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
  }
}

void time_cpp(const std::string& feature, Texts texts, std::size_t size) {
  const mien::Classifier classifier;
  const mien::Conversation first;
  const mien::Performer performer;
  const Features features = {{"classify",
                              [&](Texts some) {
                                if (some.size() == 1) return void(classifier.classify(some[0]));
                                classifier.classify_all(some, 0);
                              }},
                             {"explain",
                              [&](Texts some) {
                                for (const char* text : some) classifier.driving_words(text);
                              }},
                             {"converse",
                              [&](Texts some) {
                                mien::Conversation conversation = first.another();
                                for (const char* text : some) conversation.reply(text);
                              }},
                             {"perform", [&](Texts some) { performer.render(some[0]); }}};
  time_calls(features.at(feature), texts, size);
}

void check(mien_status status) {
  if (status != MIEN_OK) throw std::runtime_error(mien_last_error());
}

void time_c(const std::string& feature, Texts texts, std::size_t size) {
  mien_classifier* classifier = nullptr;
  mien_conversation* first = nullptr;
  mien_performer* performer = nullptr;
  check(mien_classifier_new(nullptr, &classifier));
  check(mien_conversation_new(nullptr, &first));
  check(mien_performer_new(nullptr, &performer));
  std::vector<mien_classification*> results(size);
  const Features features = {
      {"classify",
       [&](Texts some) {
         check(size == 1 ? mien_classify(classifier, some[0], results.data())
                         : mien_classify_all(classifier, some.data(), size, 0, results.data()));
         for (mien_classification* result : results) mien_classification_free(result);
       }},
      {"explain",
       [&](Texts some) {
         for (const char* text : some) {
           mien_words* words = nullptr;
           check(mien_driving_words(classifier, text, &words));
           mien_words_free(words);
         }
       }},
      {"converse",
       [&](Texts some) {
         mien_conversation* conversation = nullptr;
         check(mien_conversation_another(first, &conversation));
         for (const char* text : some)
           check(mien_conversation_reply(conversation, text, nullptr, nullptr, nullptr));
         mien_conversation_free(conversation);
       }},
      {"perform", [&](Texts some) {
         mien_clip* clip = nullptr;
         check(mien_performer_render(performer, some[0], nullptr, &clip));
         mien_clip_free(clip);
       }}};
  time_calls(features.at(feature), texts, size);
  mien_performer_free(performer);
  mien_conversation_free(first);
  mien_classifier_free(classifier);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::vector<std::string> lines;
  for (std::string line; std::getline(std::cin, line);) lines.push_back(line);
  std::vector<const char*> texts;
  texts.reserve(lines.size());
  for (const std::string& line : lines) texts.push_back(line.c_str());
  (arguments.at(0) == "c" ? time_c : time_cpp)(arguments.at(1), texts, std::stoul(arguments.at(2)));
} catch (const std::exception& error) {
  std::cerr << "bench_interfaces: " << error.what() << '\n';
  return 1;
}
