// Include <mien/mien.hpp>, which states the rules for threads and errors.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mien/api/performer.hpp"
#include "mien/export.h"

namespace mien::api {

struct ConversationOptions {
  std::string character;   // mien (the default), plain, or a character file
  bool tact = true;        // false allows any emotion and any reply, whatever the news
  std::string language;    // "en" or "zh"; empty to detect it
  std::string model;       // a reply model's name or file; empty for the shipped one of each language
  std::string classifier;  // a model's name or file; empty for the shipped one

  // With either, the words are drawn. The same seed gives the same replies.
  std::optional<int> seed;
  std::optional<double> temperature;  // from 0 to 5

  std::string
      llm_url;  // an OpenAI-compatible server that writes the replies; its key, if any, is MIEN_LLM_KEY
  std::string llm_model;
  double llm_timeout = 60;  // seconds of silence
  std::optional<int> llm_max_tokens;
};

struct ReplyOptions {
  std::string emotion;  // one of Conversation::emotions(), or a synonym; empty for the character's own choice
  // Gets the reply on the calling thread: an LLM's in pieces as they arrive, with any markup, and another
  // whole. It may call interrupt(), but nothing else of this Conversation. What it throws, reply() throws.
  std::function<void(std::string_view piece)> on_text;
  // With a Performer, as in PerformanceOptions. It too may call only interrupt() of this Conversation.
  std::function<void(const Sentence&)> on_sentence;
};

struct Reply {
  std::string text;             // as it would be spoken; empty when it was interrupted before its first word
  std::string emotion;          // of the reply
  std::string heard;            // the emotion of the turn that it answers
  const char* language = "en";  // "en", "zh" or "und"; a literal
  const char* writer =
      "model";               // "model", "llm", "script", or "safeguard" for the fixed reply about self-harm
  bool interrupted = false;  // while it was being written
  PerformanceOptions face;   // how to perform it with tact; Performer's say() and render() take a Reply
  std::optional<Performance> performance;  // when reply() was given a Performer
};

struct Turn {
  std::string text;
  std::string emotion;
  bool own = false;  // the character's, and not the user's
};

// One user's conversation with a character. Calls on one Conversation take turns, apart from interrupt().
// Different conversations run side by side.
class MIEN_API Conversation {
 public:
  explicit Conversation(const ConversationOptions& options = {});
  Conversation(Conversation&&) noexcept;
  Conversation& operator=(Conversation&&) noexcept;
  ~Conversation();

  // A new, empty conversation with the same options. It reads no file, and shares all but the history.
  Conversation another() const;

  // Hears the text and answers it. If the last reply is still being performed, that is interrupted first.
  // Throws on an empty text, on an unknown emotion and when the LLM fails; the history is then without the
  // text.
  Reply reply(std::string_view text, const ReplyOptions& options = {});
  // The same, handing the reply to the performer as it is written. It returns once the reply is written, and
  // the performance goes on. If that is cancelled, the conversation keeps only as much as was heard.
  Reply reply(std::string_view text, Performer& performer, const ReplyOptions& options = {});
  // Stops the writing and the performance of the present reply, and returns at once. False when there was
  // none.
  bool interrupt();

  // Adds a turn without answering it, such as a scripted line of the character's (`own`).
  void add(std::string_view text, bool own = false);
  // The latest 32 turns, oldest first.
  std::vector<Turn> history() const;
  void reset();

  // In the format of `mien chat --save`. A load that fails leaves the conversation as it was.
  void save(const std::string& path) const;
  void load(const std::string& path);
  std::string to_json() const;
  void load_json(std::string_view json);

  // Loads now what the first reply in this language would otherwise wait for.
  void warm_up(const std::string& language = "en") const;
  // Those in which it can answer.
  const std::vector<std::string>& emotions() const;

 private:
  struct MIEN_HIDDEN State;
  explicit Conversation(std::unique_ptr<State> state);
  Reply answer(std::string_view text, Performer* performer, const ReplyOptions& options);
  std::unique_ptr<State> state_;
};

}  // namespace mien::api
