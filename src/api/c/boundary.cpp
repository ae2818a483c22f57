#include "api/c/boundary.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "mien/api/library.hpp"

namespace mien::api::c {
namespace {

constexpr std::size_t kLargestOptions = 4096;
constexpr const char* kNoMemory = "out of memory";

thread_local std::string last_message;
thread_local const char* last_error = "";

mien_status fail(mien_status status, const char* message) noexcept {
  try {
    last_error = last_message.assign(message).c_str();
  } catch (...) {
    last_error = kNoMemory;
  }
  return status;
}

}  // namespace

mien_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return fail(MIEN_OUT_OF_MEMORY, kNoMemory);
  } catch (const std::logic_error& error) {
    return fail(MIEN_WRONG_CALL, error.what());
  } catch (const std::exception& error) {
    return fail(MIEN_FAILED, error.what());
  } catch (...) {
    return fail(MIEN_FAILED, "a callback threw an exception");
  }
}

void copy_options(const void* given, void* known, std::size_t known_size) {
  std::size_t size = 0;
  std::memcpy(&size, given, sizeof size);
  if (size < sizeof size || size > kLargestOptions || size % sizeof(int) != 0) {
    throw std::invalid_argument("the options' `size` is not set; start from MIEN_OPTIONS(type)");
  }
  const auto* bytes = static_cast<const char*>(given);
  const std::size_t common = std::min(size, known_size);
  if (std::any_of(bytes + common, bytes + size, [](char byte) { return byte != 0; })) {
    throw std::invalid_argument(std::string("an option is set that needs a newer Mien than ") + version());
  }
  std::memcpy(known, given, common);
}

std::vector<std::string> texts_of(const char* const* texts, std::size_t count, const char* name) {
  std::vector<std::string> copies;
  for (std::size_t index = 0; index < count; ++index)
    copies.emplace_back(required(required(texts, name)[index], name));
  return copies;
}

mien_sentence view_of(const Sentence& sentence) {
  return {sentence.text.c_str(), sentence.emotion.c_str(), sentence.action.c_str(),
          sentence.language,     sentence.intensity,       sentence.start,
          sentence.end};
}

std::function<void(const Sentence&)> sentence_callback(void (*on_sentence)(void*, const mien_sentence*),
                                                       void* user) {
  if (!on_sentence) return {};
  return [=](const Sentence& sentence) {
    const mien_sentence view = view_of(sentence);
    on_sentence(user, &view);
  };
}

}  // namespace mien::api::c

using namespace mien::api;
using namespace mien::api::c;

const char* mien_last_error() { return last_error; }

const char* mien_version() { return version(); }

mien_status mien_set_data_folder(const char* folder) {
  return guarded([&] { set_data_folder(text_of(folder)); });
}

mien_status mien_set_program_folder(const char* folder) {
  return guarded([&] { set_program_folder(text_of(folder)); });
}
