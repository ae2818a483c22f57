#include "corpus/input/json_stream.h"

#include <algorithm>

#include "corpus/input/names.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";

// Follows brackets and strings to find where a value ends. Checking its grammar is left to the parser.
struct Scanner {
  int depth = 0;
  int deepest = 0;
  bool in_string = false;
  bool escaped = false;

  // The offset past the value's end, or npos when it goes on.
  std::size_t scan(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char byte = text[at];
      if (in_string) {
        in_string = escaped || byte != '"';
        escaped = !escaped && byte == '\\';
        if (byte == '\n' || (!in_string && depth == 0)) return at + 1;
      } else if (byte == '"') {
        in_string = true;
      } else if (byte == '[' || byte == '{') {
        deepest = std::max(deepest, ++depth);
      } else if (byte == ']' || byte == '}') {
        if (--depth <= 0) return at + 1 + depth;
      } else if (depth == 0 && byte == ',') {
        return at;
      }
    }
    return npos;
  }
};

// Whether an object, of which this is the start, has a key for a text or turns.
bool starts_record(std::string_view text) {
  for (std::size_t key = text.find('"'); key != npos; key = text.find('"')) {
    text.remove_prefix(key);
    const std::size_t key_end = Scanner().scan(text);
    if (key_end == npos) break;
    const std::string name = name_key(text.substr(0, key_end));
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(": \t\r\n", key_end)));
    const bool list = text.starts_with('[');
    if (rank_as(Role::turns, name) || rank_as(Role::response, name)) return true;
    if (rank_as(Role::text, name) && !(list && name.ends_with('s'))) return true;
    text.remove_prefix(std::min(text.size(), Scanner().scan(text)));
  }
  return false;
}

void require_shallow(const Scanner& scanner, std::size_t outer, const Input& input, std::size_t line) {
  if (scanner.deepest + outer > JsonStream::kMaxDepth) {
    input.fail(line, "the JSON is nested deeper than the limit of {}", JsonStream::kMaxDepth);
  }
}

// A text such as "[laughs] Hello" or "{name} left" is not JSON.
bool starts_like_json(Input& input) {
  if (input.extension() == ".csv" || input.extension() == ".tsv") return false;
  std::string start(input.head().substr(0, 1000));
  std::erase_if(start, [](unsigned char byte) { return byte <= ' '; });
  const std::size_t brackets = std::min(start.find_first_not_of('['), start.size());
  const std::string_view rest = std::string_view(start).substr(brackets);
  return rest.starts_with("{\"") || (brackets > 0 && rest.starts_with('"'));
}

// A whole value on one line, which may go on with another.
bool starts_like_json_lines(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(2);
  return !lines.empty() && Scanner().scan(trimmed(lines[0])) == trimmed(lines[0]).size() &&
         (lines.size() > 1 || !input.is_regular_file()) &&
         (lines.size() > 1 || trimmed(lines[0]).starts_with('{') || lines[0].find('{') == npos);
}

}  // namespace

bool is_json(Input& input) {
  const std::string& extension = input.extension();
  return extension == ".json" || extension == ".jsonl" || extension == ".ndjson" || starts_like_json(input);
}

bool is_json_lines(Input& input) {
  if (!is_json(input)) return false;
  const bool named = input.extension() == ".jsonl" || input.extension() == ".ndjson";
  const std::vector<std::string_view> first = input.head_lines(1);
  return starts_like_json_lines(input) || (named && (first.empty() || trimmed(first[0]).size() > 1));
}

JsonStream::JsonStream(Input& input, bool one_a_line) : input_(input), one_a_line_(one_a_line) {
  if (!one_a_line && skip_space() == '{') outer_is_record_ = starts_record(input.head());
}

char JsonStream::skip_space() {
  for (std::string_view text = input_.peek(); !text.empty(); text = input_.peek()) {
    const std::size_t start = text.find_first_not_of(kSpace);
    input_.consume(std::min(start, text.size()));
    if (start == npos) continue;
    if (text[start] == '\0') input_.require_valid(text.substr(start, 1), input_.lines_read() + 1);
    return text[start];
  }
  return '\0';
}

void JsonStream::expect(char mark) {
  const char found = skip_space();
  if (found != mark) {
    input_.fail(input_.lines_read() + 1, "invalid JSON: expected '{}' but found {}", mark,
                found ? excerpt(input_.peek().substr(0, input_.peek().find('\n'))) : "the end of the file");
  }
  input_.consume(1);
}

void JsonStream::capture(std::string& text) {
  const std::size_t line = input_.lines_read() + 1;
  text.clear();
  Scanner scanner;
  for (std::size_t end = npos; end == npos && !input_.peek().empty();) {
    const std::string_view block = input_.peek();
    end = scanner.scan(block);
    text += block.substr(0, end);
    input_.consume(std::min(end, block.size()));
    require_shallow(scanner, levels_.size(), input_, line);
    if (text.size() > kMaxRecordBytes) {
      input_.fail(line, "the record is longer than the limit of {} MiB", kMaxRecordBytes >> 20);
    }
  }
  input_.require_valid(text, line);
}

void JsonStream::enter(char opener, std::string split) {
  input_.consume(1);
  levels_.push_back({opener == '[' ? ']' : '}', std::move(split)});
}

bool JsonStream::next(JsonPiece& piece) {
  piece.key.clear();
  for (std::string_view line; one_a_line_;) {
    if (!input_.next_line(line)) return false;
    piece.text = trimmed(line);
    piece.line = input_.lines_read();
    Scanner scanner;
    scanner.scan(piece.text);
    require_shallow(scanner, 0, input_, piece.line);
    if (!piece.text.empty()) return true;
  }
  for (char first = skip_space(); first != '\0' || !levels_.empty(); first = skip_space()) {
    if (levels_.empty()) {
      if (first == '[' || (first == '{' && !outer_is_record_)) {
        enter(first, "");
        continue;
      }
    } else if (first == levels_.back().closer || first == '\0') {
      expect(levels_.back().closer);
      levels_.pop_back();
      continue;
    } else {
      if (std::exchange(levels_.back().has_items, true)) expect(',');
      piece.split = levels_.back().split;
      if (levels_.back().closer == '}') {
        if (skip_space() != '"') expect('"');
        capture(piece.key);
        piece.key = piece.key.substr(1, piece.key.size() - 2);
        expect(':');
        // A list under a word ("train", "data") holds records; one under an id ("17") is a dialogue.
        if (skip_space() == '[' && piece.key.find_first_of("0123456789") == npos) {
          enter('[', std::string(split_named(std::exchange(piece.key, ""))));
          continue;
        }
      }
      skip_space();
    }
    piece.line = input_.lines_read() + 1;
    capture(piece.text);
    return true;
  }
  return false;
}

}  // namespace mien
