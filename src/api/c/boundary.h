#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "mien/api/performer.hpp"
#include "mien/mien.h"

// What the C functions have in common.

struct mien_performer {
  explicit mien_performer(const mien::api::PerformerOptions& options);

  mien::api::Performer performer;
  std::vector<mien_channel> channels;
  std::mutex pulling;
  mien::api::Frame frame;
  mien_frame frame_view{};
};

namespace mien::api::c {

// Keeps the message of the exception that is being handled for mien_last_error().
mien_status status_of_exception() noexcept;

template <class Job>
mien_status guarded(const Job& job) noexcept {
  try {
    job();
    return MIEN_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class Value>
Value* required(Value* pointer, const char* name) {
  if (!pointer) throw std::invalid_argument(std::string(name) + " is NULL");
  return pointer;
}

// Sets `*result` to what `make` returns, or to null when that throws.
template <class Result, class Make>
mien_status made(Result** result, const Make& make) noexcept {
  return guarded([&] {
    *required(result, "the pointer for the result") = nullptr;
    *result = make();
  });
}

// The same where the caller may pass null to do without the result.
template <class Result, class Make>
mien_status made_if_wanted(Result** result, void (*release)(Result*), const Make& make) noexcept {
  Result* unwanted = nullptr;
  const mien_status status = made(result ? result : &unwanted, make);
  release(unwanted);
  return status;
}

void copy_options(const void* given, void* known, std::size_t known_size);

// The caller's struct may be of an older or newer version. Fields that it lacks are zero.
template <class Options>
Options options_of(const Options* given) {
  Options options{};
  if (given) copy_options(given, &options, sizeof options);
  return options;
}

inline std::string text_of(const char* text) { return text ? text : ""; }
std::vector<std::string> texts_of(const char* const* texts, std::size_t count, const char* name);

template <class Value>
std::optional<Value> optional_of(const Value* value) {
  return value ? std::optional(*value) : std::nullopt;
}

mien_sentence view_of(const Sentence& sentence);
std::function<void(const Sentence&)> sentence_callback(void (*on_sentence)(void*, const mien_sentence*),
                                                       void* user);

}  // namespace mien::api::c
