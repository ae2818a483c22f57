#pragma once

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "server/net/loop.h"

namespace mien::server {

using HttpRequest = boost::beast::http::request<boost::beast::http::string_body>;

// Makes the socket the WebSocket of a LiveClient. Throws, and leaves the socket alone, when that is refused.
void serve_live(Loop& loop, Socket& socket, const Request& request, const HttpRequest& handshake);

}  // namespace mien::server
