#include "server/live_client.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "server/bounds.h"
#include "server/fields.h"

namespace mien::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kStaleSeconds = 30;

}  // namespace

PerformanceOptions performance_options(const Fields& fields, const Services& services) {
  const std::string& usual = services.options.emotion;
  return {.emotion = fields.text_or("emotion", services.show.performer().has_action(usual) ? usual : ""),
          .intensity = fields.number("intensity", 0, 1),
          .starts_in_reasoning = services.options.starts_in_reasoning};
}

void require_performable(std::size_t bytes) {
  if (bytes > kMaxPerformedBytes)
    throw Refusal(413, "a text to perform has at most {} bytes", kMaxPerformedBytes);
}

LiveClient::LiveClient(Services& services, const Request& request, std::function<void()> wake)
    : services_(services), outbox_(std::move(wake)) {
  const auto wants = [&](std::string_view name) { return is_on(name, request.parameter(name)); };
  services_.show.join({&outbox_, wants("frames"), wants("audio")});
}

LiveClient::~LiveClient() {
  services_.show.leave(outbox_);
  end_text();
}

void LiveClient::receive(std::string_view message) {
  try {
    obey(Fields(message));
  } catch (const std::exception&) {
    std::string error = error_json(Protocol::mien, Refusal::current()).insert(1, R"("type":"error",)");
    outbox_.add_event(std::make_shared<std::string>(std::move(error)));
  }
}

void LiveClient::obey(const Fields& fields) {
  const std::string& type = fields.text("type");
  if (type == "text" || type == "say") {
    fields.allow_only({"type", "text", "emotion", "intensity", "interrupt"});
    feed(fields, type == "say");
  } else if (type == "end") {
    fields.allow_only({"type"});
    end_text();
  } else if (type == "cancel") {
    fields.allow_only({"type", "id"});
    const std::optional<std::int64_t> id = fields.whole_number("id");
    services_.show.cancel(id);
    if (!id || (text_ && text_->id == id)) end_text();
  } else {
    throw Error("`type` must be text, say, end or cancel");
  }
}

void LiveClient::feed(const Fields& fields, bool is_last) {
  const std::string& chunk = fields.text("text");
  if (!text_) {
    text_ = services_.show.begin(performance_options(fields, services_), fields.flag("interrupt"));
    text_bytes_ = 0;
    outbox_.add_event(
        std::make_shared<std::string>(text_->ticket(JsonObject().add("type", "accepted")).text()));
  }
  text_bytes_ += chunk.size();
  if (text_bytes_ <= kMaxPerformedBytes) {
    last_chunk_ = Clock::now();
    text_->performance->feed(chunk);
  }
  if (is_last) end_text();
  require_performable(text_bytes_);
}

void LiveClient::end_text() {
  if (const std::optional<Act> text = std::exchange(text_, std::nullopt)) text->performance->end();
}

void LiveClient::end_stale_text() {
  const std::chrono::duration<double> longest(
      std::min(kStaleSeconds, services_.options.allowed.idle_seconds));
  if (Clock::now() - last_chunk_ > longest) end_text();
}

}  // namespace mien::server
