#include "server/exchange.h"

#include <strings.h>

#include "base/error.h"
#include "base/json_object.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

std::string_view code_of(int status) {
  switch (status) {
    case 401:
      return "unauthorized";
    case 403:
      return "forbidden";
    case 404:
      return "not_found";
    case 405:
      return "method_not_allowed";
    case 408:
      return "timeout";
    case 413:
    case 431:
      return "too_large";
    case 429:
      return "overloaded";
    case 500:
      return "internal_error";
    case 502:
      return "upstream_error";
    case 503:
      return "unavailable";
    default:
      return "invalid_request";
  }
}

std::string_view predict_type(int status) {
  if (status == 429) return "Overloaded";
  if (status == 503) return "Unhealthy";
  if (status == 400) return "Empty";
  return status >= 500 ? "Backend" : "Validation";
}

}  // namespace

std::string_view Request::parameter(std::string_view name) const {
  for (std::string_view rest = target.substr(path().size()); !rest.empty();) {
    rest.remove_prefix(1);
    const std::string_view pair = rest.substr(0, rest.find('&'));
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('='))
      return pair.substr(name.size() + 1);
    rest.remove_prefix(pair.size());
  }
  return {};
}

std::string_view Request::bearer() const {
  constexpr std::string_view kScheme = "bearer ";
  const bool has_scheme = authorization.size() > kScheme.size() &&
                          strncasecmp(authorization.data(), kScheme.data(), kScheme.size()) == 0;
  return has_scheme ? trimmed(authorization.substr(kScheme.size())) : std::string_view();
}

Refusal Refusal::current() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Error& error) {
    return {400, "{}", error.what()};
  } catch (const std::exception& error) {
    return {500, "{}", error.what()};
  }
}

std::string error_json(Protocol protocol, const Refusal& refusal) {
  const int status = refusal.status();
  const std::string_view message = refusal.what();
  JsonObject json;
  if (protocol == Protocol::tavern) return json.add("error", fmt::format("{}: {}", status, message)).text();
  if (protocol == Protocol::predict) {
    return json.add("error", message).add("error_type", predict_type(status)).text();
  }
  JsonObject problem;
  problem.add("code", code_of(status)).add("message", message);
  if (protocol == Protocol::openai)
    problem.add("type", status >= 500 ? "server_error" : "invalid_request_error");
  return json.add("error", problem).text();
}

Response refuse(Protocol protocol, const Refusal& refusal) {
  Response response{error_json(protocol, refusal), refusal.status()};
  if (response.status == 429 || response.status == 503) response.add_header("Retry-After", "1");
  if (response.status == 401) response.add_header("WWW-Authenticate", "Bearer");
  return response;
}

bool is_on(std::string_view name, std::string_view value) {
  const std::string word = folded(value);
  if (word == "false" || word == "0") return false;
  if (word.empty() || word == "true" || word == "1") return true;
  throw Error("{} must be true or false", name);
}

}  // namespace mien::server
