#include "engine/talk/chat_stream.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "text/unicode.h"

namespace mien {
namespace {

using Json = nlohmann::json;

// Null when it is absent.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object[key] : absent;
}

}  // namespace

void ChatStream::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (done_ || fault_) return;
    // A line ends with a carriage return, a line feed or both.
    if (std::exchange(after_return_, byte == '\r') && byte == '\n') continue;
    if (byte == '\r' || byte == '\n') {
      read_line(std::exchange(line_, {}));
    } else if (line_.size() + data_.size() < kMaxEventBytes) {
      line_ += byte;
    } else {
      fault_ = {"sent an event of more than 4 MiB"};
    }
  }
}

void ChatStream::end() {
  if (done_ || fault_) return;
  read_line(std::exchange(line_, {}));
  // An event that was cut short is a lost connection, and not a fault.
  if (streams_ == true && !Json::accept(data_) && !data_.starts_with("[DONE]")) return;
  read_event();
  done_ |= streams_ == false;
}

void ChatStream::read_line(std::string_view line) {
  if (!streams_) {
    line = trimmed(line);
    if (line.empty()) return;
    const std::string_view field = line.substr(0, line.find(':'));
    streams_ = field.empty() || field == "data" || field == "event" || field == "id" || field == "retry" ||
               field == "error";
  }
  if (streams_ == false) {
    data_.append(line) += '\n';
  } else if (line.empty()) {
    read_event();
  } else if (line.starts_with("data:")) {
    data_.append(trimmed(line.substr(5))) += '\n';
  } else if (line.starts_with("error:")) {  // as older llama.cpp sends it
    fault_ = {"sent an error", std::string(line.substr(6))};
  }
}

void ChatStream::read_event() {
  const std::string data = std::exchange(data_, {});
  done_ = data.starts_with("[DONE]");
  if (done_ || trimmed(data).empty()) return;
  const Json event = Json::parse(data, nullptr, false);
  const Json& choices = member(event, "choices");
  if (!member(event, "error").is_null()) {
    fault_ = {"sent an error", data};
  } else if (!event.is_object() || (streams_ == false && !choices.is_array())) {
    fault_ = {"did not answer with a chat completion", data};
  }
  if (fault_ || !choices.is_array()) return;
  for (const Json& choice : choices) {
    const Json& index = member(choice, "index");
    if (index.is_number_unsigned() && !std::in_range<int>(index.get<std::size_t>()))
      continue;  // not asked for
    const Json& message = member(choice, choice.contains("delta") ? "delta" : "message");
    for (const char* key : {"content", "refusal"}) {
      const Json& text = member(message, key);
      if (text.is_string())
        on_text_(index.is_number_unsigned() ? index.get<int>() : 0, text.get<std::string>());
    }
    if (const Json& reason = member(choice, "finish_reason"); reason.is_string()) finish_reason_ = reason;
  }
}

}  // namespace mien
