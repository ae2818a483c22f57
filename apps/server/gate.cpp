#include "server/gate.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "server/encoding.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

// ASCII alone: Unicode's folding would make other names equal to ours.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& byte : lower) byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
  return lower;
}

// Of "name" or "name:port". Empty for anything else.
std::string name_in(std::string_view authority) {
  const std::size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  const bool is_plain = authority.find_first_of("/@\\?# ") == std::string_view::npos;
  const bool port_fits = colon == std::string_view::npos ||
                         authority.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
  std::string_view name = authority.substr(0, colon);
  if (name.ends_with('.')) name.remove_suffix(1);
  return std::string(is_plain && port_fits ? name : "");
}

bool is_address(const std::string& name) {
  in6_addr ignored{};
  return name.starts_with('[') && name.ends_with(']')
             ? inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &ignored) == 1
             : inet_pton(AF_INET, name.c_str(), &ignored) == 1;
}

// Browsers never look up a name under .localhost (RFC 6761).
bool is_loopback(const std::string& name) {
  return name == "127.0.0.1" || name == "localhost" || name == "[::1]" || name.ends_with(".localhost") ||
         (name.starts_with("127.") && is_address(name));
}

// Of a web page's origin. Empty for other schemes, and for "null".
std::string_view authority_of(std::string_view origin) {
  const bool is_web = origin.starts_with("http://") || origin.starts_with("https://");
  return is_web ? origin.substr(origin.find("//") + 2) : std::string_view();
}

// As browsers write it.
std::string usual_origin(std::string_view given) {
  std::string origin = lower_case(trimmed(given));
  if (origin.ends_with('/')) origin.pop_back();
  const std::size_t scheme = origin.find("://");
  const std::string_view authority =
      std::string_view(origin).substr(scheme == std::string::npos ? 0 : scheme + 3);
  if (name_in(authority).empty() || (origin != "*" && origin.find('*') != std::string::npos)) {
    throw UsageError(
        "--allow-origin takes a page's origin without a path, such as https://example.com, not {}", given);
  }
  if (origin.ends_with(origin.starts_with("https://") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  return origin;
}

// Its time depends only on the length of `given`.
bool is_secret(std::string_view given, std::string_view secret) {
  volatile std::size_t difference = given.size() ^ secret.size();
  for (std::size_t at = 0; at < given.size(); ++at) {
    difference = difference | static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
  }
  return difference == 0;
}

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Gate::Gate(GateOptions options)
    : options_(std::move(options)), key_subprotocol_("mien.key." + base64_url(options_.key)) {
  if (std::ranges::any_of(options_.key, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    throw Error("the API key must be one word of ASCII letters, digits and marks");
  }
  for (std::string& origin : options_.origins) origin = usual_origin(origin);
  // Any page can give itself the origin "null", in a sandboxed frame.
  const bool for_all_pages = has(options_.origins, "*") || has(options_.origins, "null");
  if (options_.key.empty() && (options_.on_network || for_all_pages)) {
    throw UsageError(
        "{} needs an API key, since others could then move the robot; set MIEN_API_KEY or give "
        "--api-key-file",
        options_.on_network ? "an address other than loopback" : "allowing the origin * or null");
  }
  for (std::string& host : options_.hosts) {
    const std::string name = name_in(lower_case(trimmed(host)));
    if (name.empty() || name.find('*') != std::string::npos) {
      throw UsageError("--allow-host takes a name, such as robot.example.com, not {}", host);
    }
    host = name;
  }
  std::array<char, 256> machine{};
  if (options_.on_network && gethostname(machine.data(), machine.size() - 1) == 0) {
    options_.hosts.push_back(lower_case(machine.data()));
    options_.hosts.push_back(options_.hosts.back() + ".local");
  }
}

bool Gate::allows_host(const std::string& name) const {
  return is_loopback(name) || has(options_.hosts, name) || (options_.on_network && is_address(name));
}

bool Gate::allows_origin(const std::string& origin, const std::string& host) const {
  if (has(options_.origins, "*") || has(options_.origins, origin)) return true;
  const std::string_view authority = authority_of(origin);
  return !authority.empty() &&
         (authority == host || is_loopback(name_in(authority)) || has(options_.origins, authority));
}

void Gate::require_known_caller(const Request& request) const {
  const std::string host = lower_case(request.host);
  if (!host.empty() && !allows_host(name_in(host))) {
    throw Refusal(403, "this server is not known as {}; start it with --allow-host to add the name", host);
  }
  if (request.origin && !allows_origin(lower_case(*request.origin), host)) {
    throw Refusal(403, "pages from {} may not call this server; start it with --allow-origin to let them",
                  *request.origin);
  }
}

void Gate::require_key(const Request& request) const {
  if (!has_key() || is_secret(request.bearer(), options_.key)) return;
  for (std::string_view rest = request.subprotocols; !rest.empty();) {
    const std::string_view offered = rest.substr(0, rest.find(','));
    if (is_secret(trimmed(offered), key_subprotocol_)) return;
    rest.remove_prefix(std::min(offered.size() + 1, rest.size()));
  }
  throw Refusal(401, "the API key is missing or wrong; send it as Authorization: Bearer KEY");
}

std::string Gate::frame_ancestors() const {
  std::string sources = "'self' http://localhost:* http://127.0.0.1:*";
  for (const std::string& origin : options_.origins) sources += origin == "null" ? "" : " " + origin;
  return sources;
}

}  // namespace mien::server
