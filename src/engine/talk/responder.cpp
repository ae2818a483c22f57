#include "engine/talk/responder.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "decode/ranking.h"
#include "engine/talk/inclination.h"
#include "engine/talk/safeguard.h"
#include "engine/talk/script.h"
#include "text/stream/stream_filter.h"
#include "text/unicode.h"

namespace mien {
namespace {

template <class Value>
const Value& for_emotion(const std::map<std::string, Value>& table, const std::string& emotion) {
  const auto found = table.find(canonical_emotion(emotion));
  return found == table.end() ? table.at("neutral") : found->second;
}

// An LLM's markup, tags and reasoning are no part of what is said.
std::string as_spoken(std::string_view written, const EmotionTest& is_action) {
  if (is_action) return spoken_text(written, is_action);
  static const LabelSet actions = LabelSet::load("actions");
  return spoken_text(written, [](std::string_view name) { return actions.find(name).has_value(); });
}

}  // namespace

struct Responder::State {
  explicit State(const ResponderOptions& options)
      : character(options.character),
        replier(options.replier),
        seed(options.replier.decoding.search.seed),
        inclination(character, replier.emotions(), options.replier.model),
        tact(Classifier(options.replier.classifier)) {
    if (!options.llm.url.empty()) llm.emplace(options.llm);
  }

  const LabelSet& emotions() const { return replier.emotions(); }
  std::string nearest(std::string_view emotion) const {
    return emotions()[emotions().find(emotion).value_or(emotions().neutral().value_or(0))];
  }

  bool is_at_risk(std::string_view turn) {
    const Alarm alarm = safeguard.alarm_for(turn);
    return alarm == Alarm::clear || (alarm == Alarm::faint && tact.news_of(turn) < News::fair);
  }

  // The user may have said several things since the last reply.
  bool is_alarmed(History history) {
    for (auto turn = history.rbegin(); turn != history.rend() && !turn->own; ++turn) {
      if (turn->at_risk ? *turn->at_risk : is_at_risk(turn->text)) return true;
    }
    return false;
  }

  std::string choose_emotion(History history, const Intent& intent) {
    // The predictor knows no other language, though an LLM may.
    if (llm && intent.language == Language::other) return nearest("neutral");
    std::vector<float> weights = inclination(history);
    for (int emotion = 0; intent.news && emotion < emotions().size(); ++emotion) {
      weights[emotion] *= tact.weight(*intent.news, emotions()[emotion]);
    }
    const int best = best_label(weights);
    return weights[best] > 0 ? emotions()[best] : nearest("neutral");
  }

  bool is_tactful(const Intent& intent, std::string_view text) {
    return !intent.news || tact.allows(*intent.news, canonical_emotion(intent.emotion), text);
  }

  // Lines that have been said come last.
  std::vector<Reply> recite(const ScriptedLines::Lines& lines, const Conversation& conversation,
                            const Intent& intent, std::size_t count) const {
    std::vector<Reply> replies;
    for (const std::string& line : lines[intent.language]) {
      replies.push_back({with_name(line, character.name[intent.language]), intent.emotion, intent.heard});
    }
    const auto is_new = [&](const Reply& reply) { return !conversation.has_said(reply.text); };
    if (std::ranges::none_of(replies, is_new))
      return {replies[conversation.turn_count() / 2 % replies.size()]};
    std::erase_if(replies, std::not_fn(is_new));
    replies.resize(std::min(count, replies.size()));
    return replies;
  }

  std::vector<Reply> generate(const Conversation& conversation, const Intent& intent, int count) {
    const bool may_repeat = recites(replier.model(intent.language).spec());  // it has nothing else to say
    const auto accepts = [&](std::string_view text) {
      return (may_repeat || !conversation.has_said(text)) &&
             !script.makes_up_a_name(text, conversation.history().back().text) && is_tactful(intent, text);
    };
    const ReplyRequest request{emotions().require(intent.emotion), count, accepts};
    Decoding& decoding = replier.decoding();
    decoding.search.seed = seed + conversation.turn_count() - 1;  // so that a turn which recurs draws anew
    std::vector<Reply> replies = replier.reply(conversation.history(), request);
    if (!replies.empty()) return replies;

    // The likely replies have all been said, so less likely ones are drawn.
    const SearchOptions usual = decoding.search;
    decoding.search.strategy = Strategy::sample;
    decoding.search.temperature += 0.5F;
    replies = replier.reply(conversation.history(), request);
    decoding.search = usual;
    return replies.empty()
               ? recite(for_emotion(script.last_resorts, intent.emotion), conversation, intent, count)
               : replies;
  }

  std::string system_prompt(const Intent& intent) const {
    const Language language = intent.language;
    const bool is_gentle = intent.news == News::bad && intent.emotion == nearest("neutral");
    return with_name(
        fmt::format("{}\n\n{} {}", character.system_prompt[language], script.own_name[language],
                    for_emotion(script.instructions, is_gentle ? "caring" : intent.emotion)[language]),
        character.name[language]);
  }

  std::vector<Reply> ask_llm(Llm& server, const Conversation& conversation, const Intent& intent,
                             const WritingOptions& options) {
    struct Ranked {
      std::tuple<bool, bool, float> merit;  // tactful, new, and how well it shows the emotion
      std::string written;
      std::string spoken;
    };
    std::vector<Ranked> ranked;
    for (std::string& written : server.write({system_prompt(intent), conversation.history(), options.count,
                                              options.on_text, options.cancelled})) {
      std::string spoken = as_spoken(written, options.is_action);
      if (spoken.empty() || std::ranges::count(ranked, spoken, &Ranked::spoken) > 0) continue;
      const std::tuple merit(is_tactful(intent, spoken), !conversation.has_said(spoken),
                             replier.feeling(spoken, emotions().require(intent.emotion)));
      ranked.push_back({merit, std::move(written), std::move(spoken)});
    }
    if (options.cancelled && options.cancelled()) {
      if (options.count > 1) return {};
    } else if (ranked.empty()) {
      throw Error("{} sent an empty reply: there is nothing to say in it, only reasoning or markup",
                  server.name());
    }
    std::ranges::stable_sort(ranked, std::greater<>(), &Ranked::merit);
    if (options.on_text && options.count > 1) options.on_text(ranked.front().written);
    std::vector<Reply> replies;
    replies.reserve(ranked.size());
    for (Ranked& entry : ranked) replies.push_back({std::move(entry.spoken), intent.emotion, intent.heard});
    return replies;
  }

  Character character;
  const ScriptedLines& script = ScriptedLines::shipped();
  Replier replier;
  std::uint64_t seed;
  Inclination inclination;
  Tact tact;
  Safeguard safeguard;
  std::optional<Llm> llm;
};

std::string_view writer_name(Writer writer) {
  constexpr std::array kNames{"model", "llm", "script", "safeguard"};
  return kNames[static_cast<int>(writer)];
}

Responder::Responder(const ResponderOptions& options) : state_(std::make_unique<State>(options)) {}
Responder::Responder(const Responder& other) : state_(std::make_unique<State>(*other.state_)) {}
Responder::Responder(Responder&&) noexcept = default;
Responder::~Responder() = default;

void Responder::hear(Conversation& conversation, std::string text, bool own) {
  HistoryTurn turn = state_->replier.hear(std::move(text), own);
  turn.text = trimmed(turn.text);
  if (turn.text.empty()) throw Error("there is nothing to answer: the text is empty");
  // Here, since the conversation keeps only the end of a long turn.
  if (!own) turn.at_risk = state_->is_at_risk(turn.text);
  if (turn.at_risk == true) turn.emotion = state_->nearest("sadness");  // and not the "desire" of "I want to"
  conversation.add(std::move(turn));
}

Intent Responder::decide(const Conversation& conversation, std::string_view emotion) {
  State& state = *state_;
  const History history = conversation.history();
  if (history.empty()) throw Error("there is nothing to answer: the conversation has no turns");
  Intent intent{.heard = history.back().emotion, .language = language_to_answer_in(history)};
  if (!emotion.empty()) intent.emotion = emotions()[emotions().require(emotion)];

  if (state.is_alarmed(history)) {
    intent.writer = Writer::safeguard;
    intent.emotion = state.nearest("sadness");
    intent.face = {.emotion = "sadness", .intensity = 0.4};  // concerned, and not distraught
    return intent;
  }
  // An LLM has the name in its prompt.
  const bool asks_name = state.script.asks_the_name(history.back().text);
  intent.writer = state.llm ? Writer::llm : asks_name ? Writer::script : Writer::model;
  if (!emotion.empty()) {
    intent.face.emotion = emotion;
    return intent;
  }

  if (state.character.tact) intent.news = state.tact.news_in(history);
  intent.emotion =
      intent.writer == Writer::script ? state.nearest("neutral") : state.choose_emotion(history, intent);
  const std::string chosen = canonical_emotion(intent.emotion);
  if (intent.news) Tact::restrict(*intent.news, chosen, intent.face);
  // An LLM's reply may be long and go its own way, so there each sentence chooses its face. To fear for
  // someone is to worry.
  if (!state.llm && chosen != "neutral") intent.face.emotion = chosen == "fear" ? "anxiety" : chosen;
  return intent;
}

std::vector<Reply> Responder::write(const Conversation& conversation, const Intent& intent,
                                    const WritingOptions& options) {
  State& state = *state_;
  if (intent.writer == Writer::llm && state.llm)
    return state.ask_llm(*state.llm, conversation, intent, options);
  std::vector<Reply> replies;
  if (intent.writer == Writer::safeguard) {
    replies.push_back({state.character.help[intent.language], intent.emotion, intent.heard});
  } else if (intent.writer == Writer::script) {
    replies = state.recite(state.script.introductions, conversation, intent, options.count);
  } else {
    replies = state.generate(conversation, intent, options.count);
  }
  if (options.on_text) options.on_text(replies.front().text);
  return replies;
}

void Responder::warm_up(Language language) {
  Conversation conversation;
  hear(conversation, language == Language::chinese ? "你好" : "Hello");
  const Intent intent = decide(conversation);
  if (!state_->llm) write(conversation, intent);
}

const LabelSet& Responder::emotions() const { return state_->emotions(); }

const Character& Responder::character() const { return state_->character; }

}  // namespace mien
