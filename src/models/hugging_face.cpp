#include "models/hugging_face.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "text/unicode.h"

namespace mien {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxJsonBytes = 256 << 20;
constexpr int kMaxInteger = 1 << 22;  // far above any vocabulary or width

template <class Result>
Result read_json(const Path& path, Result (*interpret)(const json&)) {
  const std::string text = read_file(path, kMaxJsonBytes);
  try {
    return interpret(json::parse(text));
  } catch (const json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.name] cause"
    throw Error("cannot read {}: {}", path.string(), message.substr(message.find(' ') + 1));
  } catch (const Error& error) {
    throw Error("cannot read {}: {}", path.string(), error.what());
  }
}

// Null when it is missing.
const json& field(const json& object, const char* name) {
  static const json none;
  return object.contains(name) ? object.at(name) : none;
}

template <class T>
T field_or(const json& object, const char* name, T fallback) {
  return field(object, name).is_null() ? fallback : object.at(name).get<T>();
}

int integer(const json& value, std::string_view name) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > kMaxInteger) {
    throw Error("{} must be a whole number from 0 to {}", name, kMaxInteger);
  }
  return value;
}

// A missing setting counts as `supported`.
template <class T>
void require_setting(const json& object, const char* name, T supported) {
  const T found = field_or(object, name, supported);
  if (found != supported) {
    throw Error("{} is {}, and only {} is supported", name, json(found).dump(), json(supported).dump());
  }
}

EncoderConfig interpret_config(const json& config) {
  const auto type = field_or<std::string>(config, "model_type", "");
  if (type != "bert" && type != "roberta" && type != "xlm-roberta") {
    throw Error("model_type is \"{}\"; the supported ones are bert, roberta and xlm-roberta", type);
  }
  require_setting<std::string>(config, "hidden_act", "gelu");
  require_setting<std::string>(config, "position_embedding_type", "absolute");
  require_setting(config, "is_decoder", false);
  const auto size = [&](const char* name) { return integer(field(config, name), name); };
  return {.hidden = size("hidden_size"),
          .heads = size("num_attention_heads"),
          .feed_forward = size("intermediate_size"),
          .layers = size("num_hidden_layers"),
          .first_position = type == "bert" ? 0 : size("pad_token_id") + 1,
          .epsilon = field_or(config, "layer_norm_eps", 1e-12)};
}

// The steps of a stage, which is nothing, one step or a Sequence.
std::vector<const json*> steps_of(const json& stage) {
  if (stage.is_null()) return {};
  std::vector<const json*> steps;
  for (const char* list : {"normalizers", "pretokenizers", "processors"}) {
    for (const json& step : field(stage, list)) steps.push_back(&step);
  }
  return stage.at("type") == "Sequence" ? steps : std::vector{&stage};
}

// Our tokenizers have fixed stages, so any others would silently give wrong ids. Returns the `needed` step.
const json& require_step(const json& tokenizer, const char* stage, std::string_view needed,
                         std::initializer_list<std::string_view> harmless = {}) {
  const json* found = nullptr;
  for (const json* step : steps_of(field(tokenizer, stage))) {
    const std::string type = step->at("type");
    if (type == needed) {
      found = step;
    } else if (std::ranges::count(harmless, type) == 0) {
      throw Error("the {} {} is not supported with this kind of tokenizer", stage, type);
    }
  }
  if (!found) throw Error("this kind of tokenizer is supported only with the {} {}", stage, needed);
  return *found;
}

std::vector<std::string> pieces_by_id(const json& vocabulary) {
  std::vector<std::string> pieces;
  for (const auto& [piece, value] : vocabulary.items()) {
    const std::size_t id = integer(value, "a token's id");
    pieces.resize(std::max(pieces.size(), id + 1));
    pieces[id] = piece;
  }
  return pieces;
}

int id_of(const json& vocabulary, const std::string& piece) {
  if (!vocabulary.contains(piece)) throw Error("the token {} is not in the vocabulary", json(piece).dump());
  return vocabulary.at(piece);
}

// Byte-level pieces spell the 68 bytes that are not visible in Latin-1 with the letters from U+0100 on.
// Empty for a piece that is not spelt in bytes.
std::string as_bytes(std::string_view piece) {
  std::string bytes;
  for (std::size_t offset = 0; offset < piece.size();) {
    const char32_t letter = next_code_point(piece, offset);
    if (letter > 0x143) return "";
    bytes += static_cast<char>(letter < 0x100    ? letter
                               : letter <= 0x120 ? letter - 0x100
                               : letter < 0x143  ? letter - 0x121 + 0x7F
                                                 : 0xAD);
  }
  return bytes;
}

// Older files write "left right", and newer ones ["left", "right"].
std::pair<std::string, std::string> merge_parts(const json& merge) {
  if (merge.is_array()) return {merge.at(0), merge.at(1)};
  const std::string both = merge;
  const std::size_t space = both.find(' ');
  return {both.substr(0, space), both.substr(space + 1)};
}

SubwordSpec byte_pairs(const json& tokenizer, const json& model) {
  if (!steps_of(field(tokenizer, "normalizer")).empty())
    throw Error("BPE with a normalizer is not supported");
  require_setting(require_step(tokenizer, "pre_tokenizer", "ByteLevel"), "use_regex", true);
  require_setting<std::string>(model, "continuing_subword_prefix", "");
  require_setting<std::string>(model, "end_of_word_suffix", "");
  require_setting(model, "ignore_merges", false);
  const json& vocabulary = model.at("vocab");
  SubwordSpec spec{.kind = SubwordKind::byte_pairs, .pieces = pieces_by_id(vocabulary)};
  for (std::string& piece : spec.pieces) piece = as_bytes(piece);
  if (vocabulary.contains("<unk>")) spec.unknown = id_of(vocabulary, "<unk>");
  for (const json& merge : model.at("merges")) {
    const auto [left, right] = merge_parts(merge);
    spec.merges.push_back(
        {id_of(vocabulary, left), id_of(vocabulary, right), id_of(vocabulary, left + right)});
  }
  return spec;
}

SubwordSpec word_pieces(const json& tokenizer, const json& model) {
  const json& normalizer = require_step(tokenizer, "normalizer", "BertNormalizer");
  require_step(tokenizer, "pre_tokenizer", "BertPreTokenizer");
  require_setting(normalizer, "clean_text", true);
  require_setting(model, "continuing_subword_prefix", std::string(kContinuation));
  const bool lowercase = field_or(normalizer, "lowercase", true);
  return {.kind = SubwordKind::word_pieces,
          .pieces = pieces_by_id(model.at("vocab")),
          .unknown = id_of(model.at("vocab"), model.at("unk_token")),
          .lowercase = lowercase,
          .strip_accents = field_or(normalizer, "strip_accents", lowercase),
          .split_chinese = field_or(normalizer, "handle_chinese_chars", true)};
}

SubwordSpec unigram(const json& tokenizer, const json& model) {
  require_step(tokenizer, "normalizer", "Precompiled", {"Strip", "Replace"});
  for (const json* step : steps_of(tokenizer.at("normalizer"))) {
    require_setting<std::string>(field(*step, "pattern"), "Regex", " {2,}");
    require_setting<std::string>(field(*step, "pattern"), "String", "");
  }
  const json& metaspace = require_step(tokenizer, "pre_tokenizer", "Metaspace", {"WhitespaceSplit"});
  require_setting(metaspace, "replacement", std::string(kWordStart));
  require_setting(metaspace, "add_prefix_space", true);
  require_setting<std::string>(metaspace, "prepend_scheme", "always");
  require_setting(model, "byte_fallback", false);
  SubwordSpec spec{.kind = SubwordKind::unigram, .unknown = integer(field(model, "unk_id"), "unk_id")};
  for (const json& entry : model.at("vocab")) {
    spec.pieces.push_back(entry.at(0));
    spec.scores.push_back(entry.at(1));
  }
  return spec;
}

// Older files do not name their kind.
SubwordSpec interpret_model(const json& tokenizer) {
  const json& model = tokenizer.at("model");
  const char* implied = model.contains("merges") ? "BPE" : model.contains("unk_id") ? "Unigram" : "WordPiece";
  const auto type = field_or<std::string>(model, "type", implied);
  if (type == "BPE") return byte_pairs(tokenizer, model);
  if (type == "WordPiece") return word_pieces(tokenizer, model);
  if (type == "Unigram") return unigram(tokenizer, model);
  throw Error("the tokenizer is {}; the supported ones are BPE, WordPiece and Unigram", type);
}

// The ids of the start and the end token.
std::pair<int, int> markers(const json& tokenizer) {
  for (const json* step : steps_of(field(tokenizer, "post_processor"))) {
    if (step->contains("cls")) {
      return {integer(step->at("cls").at(1), "cls"), integer(step->at("sep").at(1), "sep")};
    }
    if (field(*step, "single").size() != 3) continue;
    const auto id_at = [&](int place) {
      const std::string name = step->at("single").at(place).at("SpecialToken").at("id");
      return integer(step->at("special_tokens").at(name).at("ids").at(0), name);
    };
    return {id_at(0), id_at(2)};
  }
  throw Error("its post_processor does not put one token before the text and one after it");
}

SubwordSpec interpret_tokenizer(const json& tokenizer) {
  SubwordSpec spec = interpret_model(tokenizer);
  std::tie(spec.start, spec.end) = markers(tokenizer);
  for (const int id : {spec.start, spec.end, spec.unknown}) {
    if (id >= std::ssize(spec.pieces)) throw Error("the special token {} is not in the vocabulary", id);
  }
  for (const json& added : field(tokenizer, "added_tokens")) {
    const int id = integer(field(added, "id"), "an added token's id");
    if (id < std::ssize(spec.pieces) && field_or(added, "special", false)) spec.pieces[id].clear();
  }
  return spec;
}

}  // namespace

EncoderConfig read_encoder_config(const Path& path) { return read_json(path, interpret_config); }

SubwordSpec read_tokenizer_json(const Path& path) { return read_json(path, interpret_tokenizer); }

}  // namespace mien
