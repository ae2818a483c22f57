#include "base/http.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/curl_module.h"

namespace mien {
namespace {

constexpr std::size_t kMaxMessageBytes = 300;

bool is_blank(unsigned char byte) { return byte <= ' ' || byte == 0x7F; }

// Runs of spaces and control characters become one space, and none is left at either end.
std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char byte : text) {
    if (!is_blank(byte)) {
      line += byte;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::string without_secrets(std::string url) {
  url.erase(std::min(url.find_first_of("?#"), url.size()));
  const std::size_t scheme = url.find("://");
  const std::size_t host = scheme == std::string::npos ? 0 : scheme + 3;
  const std::size_t at = url.rfind('@', url.find('/', host));
  if (at != std::string::npos && at >= host) url.erase(host, at + 1 - host);
  return url;
}

// OpenAI and llama.cpp send {"error": {"message": ...}}, Ollama {"error": ...} and FastAPI {"detail": ...}.
std::string message_in(std::string_view body) {
  const nlohmann::json json = nlohmann::json::parse(body, nullptr, false);
  const nlohmann::json* part = &json;
  for (const char* key : {"error", "detail", "message"}) {
    if (part->is_object() && part->contains(key)) part = &(*part)[key];
  }
  return part->is_string() ? part->get<std::string>() : std::string(body);
}

}  // namespace

HttpClient::HttpClient(std::string url, std::string key_variable, HttpLimits limits)
    : url_(std::move(url)),
      name_(without_secrets(url_)),
      key_variable_(std::move(key_variable)),
      limits_(limits) {
  if (!url_.starts_with("http://") && !url_.starts_with("https://")) {
    throw UsageError("the URL {} must start with http:// or https://", name_);
  }
  if (const char* key = std::getenv(key_variable_.c_str())) key_ = on_one_line(key);
  if (key_.find(' ') != std::string::npos) {
    throw Error("{} holds a space or a line break; it must be the key alone", key_variable_);
  }
}

HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

void HttpClient::lend_key(std::string_view key) {
  if (!key_.empty() || key == lent_key_) return;
  lent_key_ = key;
  transport_.reset();
}

bool HttpClient::post(const std::string& json, const OnBody& on_body, const Cancelled& cancelled) {
  if (!transport_) {
    transport_.reset(module_function<decltype(mien_open_http)>("curl", "mien_open_http")(
        url_, key_.empty() ? lent_key_ : key_, limits_));
  }
  const HttpOutcome outcome = transport_->post(json, on_body, cancelled);
  if (outcome.cancelled) return false;
  const int status = outcome.status;
  if (status < 300) {
    if (outcome.failure.empty()) return true;
    throw HttpError(0, fmt::format("{} {}", name_, outcome.failure));
  }
  std::string message = fmt::format("{} answered {}", name_, status);
  if (status < 400) {
    message += ", a redirect, which is not followed; give the final URL";
  } else if (status == 401 || status == 403) {
    message += fmt::format(key_.empty() ? fmt::runtime(" (put the key in {})") : fmt::runtime(" (check {})"),
                           key_variable_);
  } else if (status == 429) {
    message += outcome.retry_after > 0
                   ? fmt::format(" (too many requests; try again in {} s)", outcome.retry_after)
                   : " (too many requests; try again later)";
  }
  const std::string words = describe_error(outcome.error_body);
  throw HttpError(status, words.empty() ? message : message + ": " + words, outcome.error_body,
                  outcome.retry_after);
}

std::string HttpClient::without_key(std::string text, std::size_t shortest) const {
  constexpr std::string_view kHidden = "[key]";
  for (std::size_t at = 0; key_.size() >= shortest && (at = text.find(key_, at)) != std::string::npos;) {
    text.replace(at, key_.size(), kHidden);
    at += kHidden.size();
  }
  return text;
}

std::string HttpClient::describe_error(std::string_view body) const {
  std::string words = without_key(on_one_line(message_in(body)));
  if (words.starts_with('<')) return "";  // a web page
  if (words.size() <= kMaxMessageBytes) return words;
  std::size_t end = kMaxMessageBytes;
  while (end > 0 && (words[end] & 0xC0) == 0x80) --end;
  return words.substr(0, end) + "...";
}

std::string openai_route(std::string_view url, std::string_view route) {
  const std::size_t query = std::min(url.find('?'), url.size());
  std::string_view base = url.substr(0, query);
  while (base.ends_with('/')) base.remove_suffix(1);
  if (base.ends_with(route)) base.remove_suffix(route.size());
  const std::size_t scheme = base.find("://");
  const bool bare = scheme != std::string_view::npos && base.find('/', scheme + 3) == std::string_view::npos;
  const bool complete = url.substr(base.size()).starts_with(route);
  return fmt::format("{}{}{}{}", base, bare && !complete ? "/v1" : "", route, url.substr(query));
}

}  // namespace mien
