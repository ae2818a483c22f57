// The files that users write and edit. A part's name says which kind it is. What loads is also used.
#include <cmath>
#include <map>

#include "corpus/lexicon.h"
#include "corpus/word_vectors.h"
#include "engine/cue_finder.h"
#include "engine/talk/character.h"
#include "engine/talk/conversation.h"
#include "engine/talk/inclination.h"

#include "engine/voice_styles.h"
#include "fuzz/harness.h"
#include "models/hugging_face.h"
#include "motion/mixer.h"
#include "output/send/url.h"
#include "text/profanity.h"

namespace mien::fuzz {
namespace {

const Rig& shipped_rig() {
  static const Rig rig = Rig::load("three-servo");
  return rig;
}

void perform(const Rig& rig, const Action& action) {
  Mixer mixer({rig});
  mixer.begin(action, 1);
  const LipShape lips[] = {{Viseme::pp, 0, 0.05}, {Viseme::aa, 0.05, 0.15}};
  mixer.speak(lip_frames(lips));
  for (int frame = 0; frame < 20; ++frame) {
    if (frame == 15) mixer.rest();
    const std::vector<double>& values = mixer.next().values[0];
    for (std::size_t channel = 0; channel < values.size(); ++channel) {
      require(values[channel] >= rig.channels[channel].min && values[channel] <= rig.channels[channel].max,
              "a channel stays in its range");
    }
  }
  std::vector<double> offsets(rig.channels.size());
  for (const double time : {0.5, 7.0, 1e5}) {
    action.sample(time, rig, offsets);
    for (const double offset : offsets) require(std::isfinite(offset), "an action gives numbers");
  }
}

void try_rig(const Path& path) {
  static const Action action = load_actions(shipped_rig())[0];
  perform(Rig::load(path), action);
}

void try_action(const Path& path) {
  const Action action = Action::load(path, {&shipped_rig(), 1});
  perform(shipped_rig(), action);
  CueFinder({&action, 1}).find("So tired, 好累");
}

void try_character(const Path& path) {
  const Character character = Character::load(path);
  with_name(character.system_prompt.english, character.name.english);
  if (character.answers.empty()) return;  // it would load the shipped predictor
  const HistoryTurn turn{.text = "Hello", .emotion = "joy"};
  for (const float weight : Inclination(character, LabelSet::load("ekman"), "")({&turn, 1}))
    require(std::isfinite(weight), "an inclination is a number");
}

void try_conversation(const Path& path) {
  const std::string saved = Conversation::load(path).to_json();
  require_text(saved, "a saved conversation");
  std::size_t turns = 0;
  or_refused([&] { turns = Conversation::from_json(saved, "copy").history().size() + 1; });
  require(turns > 0, "a saved conversation opens again");
}

void try_labels(const Path& path) {
  static const LabelSet ekman = LabelSet::load("ekman");
  const LabelSet labels = LabelSet::load(path);
  std::vector<float> mapped;
  LabelMap(ekman, labels).apply(std::vector<float>(ekman.size(), 0.1F), true, mapped);
  best_label(mapped);
}

void try_styles(const Path& path) {
  static const std::vector<Action> shipped = load_actions(shipped_rig());
  std::vector<Action> actions = shipped;
  apply_voice_styles(path, actions);
}

void try_seed_words(const Path& path) {
  static const LabelSet ekman = LabelSet::load("ekman");
  Vocabulary vocabulary;
  const int words[] = {vocabulary.add("glad"), vocabulary.add("day")};
  const LexiconSample sample{words, 0};
  grow_lexicon({&sample, 1}, vocabulary, ekman, 5, path);
}

void try_profanity(const Path& path) {
  ProfanityFilter filter;
  filter.add_list(path);
  filter.find("Darn it, 讨厌");
}

void try_vectors(const Path& path) {
  const WordVectors vectors = read_word_vectors(path);
  require(vectors.values.size() == std::size_t{1} * vectors.vocabulary.size() * vectors.dimension,
          "each word has a vector");
}

void try_tokenizer(const Path& path) {
  const Subwords subwords(read_tokenizer_json(path).pack());
  std::vector<int> ids;
  subwords.make_tokenizer()->encode("Ab, ab été 你好 😀", ids);
  for (const int id : ids) require(id >= 0 && id < subwords.size(), "a token is in the table");
}

// It is only read: nothing is opened.
void try_url(const Path& path) {
  Url url = Url::parse(read_file(path, 1 << 20));
  or_refused([&] { url.endpoint(80); });
  or_refused([&] { url.integer("address", 0, 0, 127); });
  require(url.seconds("delay", 0, kMaxDelaySeconds) <= kMaxDelaySeconds, "a delay is in its range");
}

}  // namespace

void try_input(std::string_view input) {
  static const std::map<std::string_view, void (*)(const Path&)> kinds = {
      {"rig", try_rig},
      {"action", try_action},
      {"character", try_character},
      {"conversation", try_conversation},
      {"labels", try_labels},
      {"styles", try_styles},
      {"seeds", try_seed_words},
      {"profanity", try_profanity},
      {"vectors", try_vectors},
      {"tokenizer", try_tokenizer},
      {"config", [](const Path& path) { read_encoder_config(path); }},
      {"url", try_url}};
  const std::vector<Part> parts = parts_of(input);
  if (parts.empty() || !kinds.contains(parts[0].name)) return;
  kinds.at(parts[0].name)(write_scratch("file.toml", parts[0].bytes));
}

}  // namespace mien::fuzz
