#include "server/net/live_socket.h"

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <utility>

#include "server/live_client.h"

namespace mien::server {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;

// Or the system would hold minutes of frames for a listener that has stalled.
constexpr int kSendBufferBytes = 64 << 10;

class LiveSocket final : public Link, public std::enable_shared_from_this<LiveSocket> {
 public:
  explicit LiveSocket(Loop& loop) : Link(loop), stream_(loop.context.get_executor()) {}

  void start(Socket& socket, const Request& request, const HttpRequest& handshake) {
    // Only this thread may hold a share, so that the socket ends on it.
    client_ = std::make_unique<LiveClient>(loop_.site.api.services(), request,
                                           [&context = loop_.context, weak = weak_from_this()] {
                                             asio::post(context, [weak] {
                                               if (const auto self = weak.lock()) self->send();
                                             });
                                           });
    stream_.next_layer() = std::move(socket);
    ErrorCode ignored;
    stream_.next_layer().set_option(Socket::send_buffer_size(kSendBufferBytes), ignored);
    stream_.read_message_max(kMaxMessageBytes);
    stream_.auto_fragment(false);
    stream_.set_option(
        websocket::stream_base::timeout{loop_.site.idle_timeout, loop_.site.idle_timeout, true});
    // A browser that offers subprotocols gives up unless one is chosen.
    const bool offers_ours = beast::http::token_list(request.subprotocols).exists("mien");
    stream_.set_option(websocket::stream_base::decorator([offers_ours](websocket::response_type& response) {
      response.set(beast::http::field::server, "mien");
      if (offers_ours) response.set(beast::http::field::sec_websocket_protocol, "mien");
    }));
    stream_.async_accept(handshake, Step{shared_from_this(), &LiveSocket::on_accepted});
  }

  void tick(Clock::time_point now) override {
    if (!client_) return;
    client_->end_stale_text();
    if (client_->outbox().overflowed() || now > deadline_) return drop();
    if (closing_ || !loop_.site.api.services().show.over()) return;
    closing_ = true;
    deadline_ = now + std::chrono::seconds(1);
    if (open_ && !sending_) send();
  }

 private:
  // One type for every handler keeps Beast's templates few.
  struct Step {
    std::shared_ptr<LiveSocket> self;
    void (LiveSocket::*next)();

    void operator()(ErrorCode error, std::size_t /*bytes*/ = 0) const {
      if (error || !self->client_) return self->drop();
      ((*self).*next)();
    }
  };

  void on_accepted() {
    open_ = true;
    send();
    read();
  }

  void read() { stream_.async_read(buffer_, Step{shared_from_this(), &LiveSocket::on_message}); }

  void on_message() {
    client_->receive({static_cast<const char*>(buffer_.data().data()), buffer_.size()});
    buffer_.clear();
    read();
  }

  void send() {
    if (!client_ || !open_ || sending_) return;
    sending_ = client_->outbox().take();
    if (sending_) {
      stream_.async_write(asio::buffer(*sending_), Step{shared_from_this(), &LiveSocket::on_sent});
    } else if (closing_) {
      open_ = false;
      stream_.async_close(websocket::close_code::going_away, Step{shared_from_this(), &LiveSocket::drop});
    }
  }

  void on_sent() {
    sending_ = nullptr;
    send();
  }

  void drop() {
    client_.reset();
    ErrorCode ignored;
    stream_.next_layer().close(ignored);
  }

  websocket::stream<Socket, false> stream_;
  std::unique_ptr<LiveClient> client_;  // null once dropped
  beast::flat_buffer buffer_;
  Message sending_;
  bool open_ = false;
  bool closing_ = false;
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace

void serve_live(Loop& loop, Socket& socket, const Request& request, const HttpRequest& handshake) {
  std::make_shared<LiveSocket>(loop)->start(socket, request, handshake);
}

}  // namespace mien::server
