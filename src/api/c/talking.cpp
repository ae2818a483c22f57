#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "api/c/boundary.h"
#include "mien/api/conversation.hpp"

using namespace mien::api;
using namespace mien::api::c;

struct mien_conversation : Conversation {};

namespace {

struct OwnedReply : mien_reply {
  explicit OwnedReply(Reply reply) : owned(std::move(reply)) {
    const PerformanceOptions& given = owned.face;
    for (const std::string& name : given.never) never.push_back(name.c_str());
    face_view = {.size = sizeof face_view,
                 .emotion = given.emotion.c_str(),
                 .intensity = given.intensity ? &*given.intensity : nullptr,
                 .never = never.data(),
                 .never_count = never.size(),
                 .instead = given.instead.c_str()};
    static_cast<mien_reply&>(*this) = {owned.text.c_str(), owned.emotion.c_str(), owned.heard.c_str(),
                                       owned.language,     owned.writer,          owned.interrupted,
                                       &face_view};
  }
  Reply owned;
  std::vector<const char*> never;
  mien_performance_options face_view{};
};

ConversationOptions converted(const mien_conversation_options& given) {
  return {.character = text_of(given.character),
          .tact = given.no_tact == 0,
          .language = text_of(given.language),
          .model = text_of(given.model),
          .classifier = text_of(given.classifier),
          .seed = optional_of(given.seed),
          .temperature = optional_of(given.temperature),
          .llm_url = text_of(given.llm_url),
          .llm_model = text_of(given.llm_model),
          .llm_timeout = given.llm_timeout != 0 ? given.llm_timeout : ConversationOptions().llm_timeout,
          .llm_max_tokens = optional_of(given.llm_max_tokens != 0 ? &given.llm_max_tokens : nullptr)};
}

ReplyOptions converted(const mien_reply_options& given) {
  const auto on_text = [given](std::string_view piece) {
    if (given.on_text) given.on_text(given.user, std::string(piece).c_str());
  };
  return {text_of(given.emotion), on_text, sentence_callback(given.on_sentence, given.user)};
}

template <class Handle>
Handle& conversation_of(Handle* handle) {
  return *required(handle, "conversation");
}

}  // namespace

mien_status mien_conversation_new(const mien_conversation_options* options,
                                  mien_conversation** conversation) {
  return made(conversation,
              [&] { return new mien_conversation{Conversation(converted(options_of(options)))}; });
}

mien_status mien_conversation_another(const mien_conversation* conversation, mien_conversation** another) {
  return made(another, [&] { return new mien_conversation{conversation_of(conversation).another()}; });
}

void mien_conversation_free(mien_conversation* conversation) { delete conversation; }

mien_status mien_conversation_reply(mien_conversation* conversation, const char* text,
                                    mien_performer* performer, const mien_reply_options* options,
                                    mien_reply** reply) {
  return made_if_wanted(reply, mien_reply_free, [&] {
    Conversation& talk = conversation_of(conversation);
    const ReplyOptions given = converted(options_of(options));
    required(text, "text");
    return new OwnedReply(performer ? talk.reply(text, performer->performer, given)
                                    : talk.reply(text, given));
  });
}

void mien_reply_free(mien_reply* reply) { delete static_cast<OwnedReply*>(reply); }

mien_status mien_conversation_interrupt(mien_conversation* conversation) {
  return guarded([&] { conversation_of(conversation).interrupt(); });
}

mien_status mien_conversation_add(mien_conversation* conversation, const char* text, int own) {
  return guarded([&] { conversation_of(conversation).add(required(text, "text"), own != 0); });
}

mien_status mien_conversation_reset(mien_conversation* conversation) {
  return guarded([&] { conversation_of(conversation).reset(); });
}

mien_status mien_conversation_warm_up(const mien_conversation* conversation, const char* language) {
  return guarded([&] { conversation_of(conversation).warm_up(language ? language : "en"); });
}

mien_status mien_conversation_save(const mien_conversation* conversation, const char* path) {
  return guarded([&] { conversation_of(conversation).save(required(path, "path")); });
}

mien_status mien_conversation_load(mien_conversation* conversation, const char* path) {
  return guarded([&] { conversation_of(conversation).load(required(path, "path")); });
}

mien_status mien_conversation_to_json(const mien_conversation* conversation, char** json) {
  return made(json, [&] {
    char* copy = strdup(conversation_of(conversation).to_json().c_str());
    if (!copy) throw std::bad_alloc();
    return copy;
  });
}

void mien_text_free(char* text) { std::free(text); }

mien_status mien_conversation_load_json(mien_conversation* conversation, const char* json) {
  return guarded([&] { conversation_of(conversation).load_json(required(json, "json")); });
}
