#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <memory>
#include <unordered_set>

#include "server/api.h"

namespace mien::server {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

class Link;

// What all network threads share.
struct Site {
  Api& api;
  Clock::duration idle_timeout;
  std::atomic<std::size_t> held_bytes = 0;  // of large bodies
  std::atomic<bool> stopping = false;
  std::atomic<bool> out_of_grace = false;
};

// One network thread. A connection stays on its thread for life, and so needs no lock.
struct Loop {
  Loop(Site& shared, asio::io_context& own) : site(shared), context(own), desk(site.api.services()) {}

  Site& site;
  asio::io_context& context;
  Desk desk;
  std::unordered_set<Link*> links;
};

// An open connection of either kind. Its pending operations own it.
class Link {
 public:
  explicit Link(Loop& loop) : loop_(loop) {
    loop_.links.insert(this);
    ++loop_.site.api.services().metrics.connections;
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() {
    loop_.links.erase(this);
    --loop_.site.api.services().metrics.connections;
  }

  // Called ten times a second, for time limits: cheaper than setting a timer for each request.
  virtual void tick(Clock::time_point now) = 0;

 protected:
  Loop& loop_;
};

// Called on the loop's thread. A connection that is `unwelcome` is told so and closed.
void serve_http(Loop& loop, Socket socket, bool unwelcome);

}  // namespace mien::server
