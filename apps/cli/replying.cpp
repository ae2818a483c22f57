#include "cli/replying.h"

#include <limits>

#include "base/error.h"
#include "engine/search_choice.h"

namespace mien::cli {
namespace {

using Given = std::initializer_list<std::pair<std::string_view, bool>>;

void refuse_any(Given options, std::string_view reason) {
  for (const auto& [name, is_given] : options) {
    if (is_given) throw UsageError("{} {}", name, reason);
  }
}

Decoding decoding_of(const ReplyingOptions& options) {
  Decoding decoding;
  SearchOptions& search = decoding.search;
  search = search_options(options.search ? std::optional(parse_strategy(*options.search)) : std::nullopt,
                          options.seed, options.temperature);
  search.no_repeat = options.no_repeat.value_or(search.no_repeat);
  search.repetition_penalty = options.repetition_penalty.value_or(search.repetition_penalty);
  search.traces = options.trace;
  decoding.candidates = options.candidates.value_or(decoding.candidates);
  decoding.strength = options.strength.value_or(decoding.strength);
  return decoding;
}

void add_decoding_options(Command command, ReplyingOptions& options) {
  const Decoding usual;
  command.option("--search", options.search, "greedy, beam, diverse (the default) or sample")
      .value_name("NAME");
  command.option("--seed", options.seed, "Draw the words, and the same ones for the same seed")
      .range(0, std::numeric_limits<int>::max())
      .value_name("N");
  command
      .option("--temperature", options.temperature,
              fmt::format("Draw the words; higher is more daring ({})", usual.search.temperature))
      .range(0, 5);
  command
      .option("--candidates", options.candidates,
              fmt::format("How many replies the reply model writes and ranks ({})", usual.candidates))
      .range(1, 100)
      .value_name("N");
  command
      .option("--no-repeat", options.no_repeat,
              fmt::format("No run of this many words comes twice in a reply; 0 for off ({})",
                          usual.search.no_repeat))
      .range(0, 8)
      .value_name("N");
  command
      .option("--repetition-penalty", options.repetition_penalty,
              fmt::format("Taken off a word's log-probability for each earlier use ({})",
                          usual.search.repetition_penalty))
      .range(0, 20);
  command
      .option("--strength", options.strength,
              fmt::format("How much the emotion shows, from 0 to {} ({})", Decoding::kMaxStrength,
                          usual.strength))
      .range(0, Decoding::kMaxStrength);
  command.flag("--trace", options.trace, "Print each word's gate value and the emotion state that remains");
}

void add_llm_options(Command command, LlmOptions& options) {
  command
      .option("--llm", options.url,
              "An OpenAI-compatible server that writes the replies; its key, if any, is MIEN_LLM_KEY")
      .value_name("URL");
  command.option("--llm-model", options.model, "The model to ask that server for").value_name("NAME");
  command.option("--llm-timeout", options.timeout, "How long it may be silent")
      .range(0.1, 3600)
      .value_name("SECONDS");
  command.option("--llm-max-tokens", options.max_tokens, "The longest reply to ask it for")
      .range(1, 1e6)
      .value_name("N");
}

// A model without the mechanism gives a negative value.
std::string cell(float value) { return value < 0 ? "-" : fmt::format("{:.3f}", value); }

}  // namespace

ResponderOptions ReplyingOptions::for_responder() const {
  ResponderOptions options{Character::load(character), {model, {.model = classifier}}, llm};
  if (!language.empty()) options.replier.classifier.language = parse_language(language);
  if (no_tact) options.character.tact = false;
  if (llm.url.empty()) {
    refuse_any({{"--llm-model", !llm.model.empty()}, {"--llm-max-tokens", llm.max_tokens.has_value()}},
               "needs --llm");
    options.replier.decoding = decoding_of(*this);
    return options;
  }
  refuse_any({{"--search", search.has_value()},
              {"--candidates", candidates.has_value()},
              {"--no-repeat", no_repeat.has_value()},
              {"--repetition-penalty", repetition_penalty.has_value()},
              {"--strength", strength.has_value()},
              {"--trace", trace}},
             "is for Mien's own reply models, and does not go with --llm");
  options.llm.seed = seed;
  options.llm.temperature = temperature;
  return options;
}

void add_replying_options(Command command, ReplyingOptions& options) {
  command.option("-e,--emotion", options.emotion, "The reply's emotion; by default the character chooses it")
      .value_name("EMOTION");
  command.option("--character", options.character, "A built-in character, mien or plain, or a character file")
      .value_name("CHARACTER");
  command.flag("--no-tact", options.no_tact, "Allow any emotion and any reply, whatever the news");
  command.option("--load", options.load, "Go on with a saved conversation").value_name("FILE");
  command.option("--model", options.model, "The reply model: a built-in model or a file").value_name("MODEL");
  command.option("--classifier", options.classifier, "The classifier that hears each turn")
      .value_name("MODEL");
  command.option("--language", options.language, "en or zh; by default it is detected")
      .value_name("LANGUAGE");
  add_decoding_options(command, options);
  add_llm_options(command, options.llm);
}

std::string trace_table(const Reply& reply) {
  constexpr std::string_view kRow = "  {:>5}  {:>12}  {}\n";
  std::string table = reply.trace.empty() ? "" : fmt::format(kRow, "gate", "emotion left", "word");
  for (const auto& [word, trace] : reply.trace) {
    table += fmt::format(kRow, cell(trace.gate), cell(trace.emotion_left), word);
  }
  return table;
}

}  // namespace mien::cli
