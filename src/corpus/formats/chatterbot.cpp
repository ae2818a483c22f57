// ChatterBot's YAML: a list of `categories`, and `conversations` as lists of turns.
#include <yaml.h>

#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {
namespace {

class ChatterBotReader : public Reader {
 public:
  explicit ChatterBotReader(Input& input) : input_(input), text_(input.read_all(256 << 20)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
  }
  ChatterBotReader(const ChatterBotReader&) = delete;
  ~ChatterBotReader() override { yaml_parser_delete(&parser_); }

  bool next(Record& record) override {
    for (Event event = read(); event.type != YAML_STREAM_END_EVENT && event.type != YAML_NO_EVENT;
         event = read()) {
      const bool scalar = event.type == YAML_SCALAR_EVENT;
      const bool starts_list = event.type == YAML_SEQUENCE_START_EVENT;
      depth_ += starts_list - (event.type == YAML_SEQUENCE_END_EVENT);
      const bool in_conversations = key_ == "conversations";
      const bool inner_map =
          event.type == YAML_MAPPING_START_EVENT && (depth_ > 0 || std::exchange(in_map_, true));
      if (inner_map || event.type == YAML_ALIAS_EVENT || depth_ > (in_conversations ? 2 : 1) ||
          (!in_map_ && (scalar || starts_list)) || (scalar && in_conversations && depth_ == 1)) {
        input_.fail(
            event.line,
            "expected `conversations:` with a list of lists of texts; a text that holds \": \" needs quotes");
      }
      if (scalar && depth_ == 0) key_ = event.text;
      if (scalar && depth_ == 1 && key_ == "categories" && topic_.empty()) topic_ = event.text;
      if (starts_list && depth_ == 2) record = {.topic = topic_, .line = event.line};
      if (scalar && depth_ == 2) record.turns.push_back({.text = std::move(event.text)});
      if (event.type == YAML_SEQUENCE_END_EVENT && depth_ == 1) return found_ = true;
    }
    if (!found_) input_.fail(1, "there is no `conversations:` list");
    return false;
  }

 private:
  struct Event {
    yaml_event_type_t type;
    std::size_t line;
    std::string text;
  };

  Event read() {
    yaml_event_t raw;
    if (!yaml_parser_parse(&parser_, &raw)) {
      input_.fail(parser_.problem_mark.line + 1, "invalid YAML: {}",
                  parser_.problem ? parser_.problem : "out of memory");
    }
    Event event{raw.type, raw.start_mark.line + 1};
    if (raw.type == YAML_SCALAR_EVENT) {
      event.text = trimmed({reinterpret_cast<const char*>(raw.data.scalar.value), raw.data.scalar.length});
    }
    yaml_event_delete(&raw);
    return event;
  }

  Input& input_;
  std::string text_;
  yaml_parser_t parser_{};
  int depth_ = 0;  // of lists
  bool in_map_ = false;
  bool found_ = false;
  std::string key_;
  std::string topic_;
};

bool recognises(Input& input) { return input.extension() == ".yml" || input.extension() == ".yaml"; }

}  // namespace

extern const Format kChatterBot{"chatterbot", recognises, open_with<ChatterBotReader>};

}  // namespace mien
