#pragma once

#include <string>
#include <vector>

#include "corpus/input/input.h"

namespace mien {

// One record's worth of JSON, still unparsed.
struct JsonPiece {
  std::string text;
  std::size_t line = 0;
  std::string key;    // under which it stands in an object
  std::string split;  // named by an enclosing key
};

// Cuts JSON or JSON Lines into records without holding the whole, which nlohmann's parsers cannot do for a
// caller that pulls. It steps into the outer list, or into an outer object that is not itself a record.
class JsonStream {
 public:
  static constexpr int kMaxDepth = 64;

  JsonStream(Input& input, bool one_a_line);
  bool next(JsonPiece& piece);

 private:
  struct Level {
    char closer;
    std::string split;
    bool has_items = false;
  };
  char skip_space();
  void expect(char mark);
  void capture(std::string& text);
  void enter(char opener, std::string split);

  Input& input_;
  bool one_a_line_;
  bool outer_is_record_ = false;
  std::vector<Level> levels_;
};

// By the file's name and its start. JSON Lines is JSON too.
bool is_json(Input& input);
bool is_json_lines(Input& input);

}  // namespace mien
