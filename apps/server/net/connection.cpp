// One HTTP/1.1 connection. Beast parses; the short head of an answer is written directly, which takes a
// fraction of the time of Beast's fields and serializer.
#include <poll.h>

#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <limits>
#include <utility>

#include "server/net/live_socket.h"

namespace mien::server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using namespace std::chrono_literals;
using Parser = http::request_parser<HttpRequest::body_type>;

constexpr std::size_t kSmallBytes = 4 << 10;  // a read at first, and the most that an idle connection keeps
constexpr std::size_t kLargeBytes = 64 << 10;
// For which a client may go on sending what has been refused, or finish its request after a stop.
constexpr auto kLinger = 3s;

Request view_of(const HttpRequest& message) {
  Request request{message.method_string(), message.target()};
  for (const auto& field : message) {
    const std::string_view value = field.value();
    const http::field name = field.name();
    if (name == http::field::host) request.host = value;
    if (name == http::field::origin) request.origin = value;
    if (name == http::field::authorization) request.authorization = value;
    if (name == http::field::sec_websocket_protocol) request.subprotocols = value;
    if (name == http::field::access_control_request_headers) request.asked_headers = value;
    if (name == http::field::unknown && beast::iequals(field.name_string(), "X-Mien-Perform"))
      request.perform = value;
  }
  return request;
}

class Connection final : public Link, public Peer, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket) : Link(loop), site_(loop.site), socket_(std::move(socket)) {
    ErrorCode ignored;
    socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    socket_.non_blocking(true, ignored);
  }
  ~Connection() override { site_.held_bytes -= held_; }

  void start(bool unwelcome) {
    begin_request();
    if (unwelcome) return reject({503, "too many connections are open"});
    read();
  }

  void tick(Clock::time_point now) override {
    if (phase_ == Phase::working) return;
    ErrorCode ignored;
    if (site_.stopping) {
      // A new connection has a request on its way, and one that has just been used may have.
      const bool is_idle = phase_ == Phase::idle && socket_.available(ignored) == 0;
      deadline_ = std::min(deadline_, is_idle ? idle_since_ + (is_new_ ? 500ms : 50ms) : now + kLinger);
    }
    if (now < deadline_) return;
    if (phase_ == Phase::reading) {
      socket_.cancel(ignored);  // the read then answers 408
    } else {
      socket_.close(ignored);
    }
  }

  // A worker calls these four. Nothing else uses the socket meanwhile.
  bool gone() override {
    pollfd state{socket_.native_handle(), POLLRDHUP, 0};
    return broken_ = broken_ || site_.out_of_grace || poll(&state, 1, 0) > 0;
  }

  void stream(const Response& head) override {
    Response response = head;
    keep_alive_ &= takes_chunks();
    compose_head(response);
    write_now(head_);
  }

  void write(std::string_view bytes) override {
    write_now(takes_chunks() ? fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes) : std::string(bytes));
  }

  void finish(Response&& response) override {
    asio::post(loop_.context, [self = std::move(working_), response = std::move(response)]() mutable {
      self->respond(std::move(response));
    });
  }

 private:
  enum class Phase { idle, reading, working, writing, lingering };

  void enter(Phase phase) {
    phase_ = phase;
    idle_since_ = Clock::now();
    deadline_ = idle_since_ + (phase == Phase::lingering ? kLinger : site_.idle_timeout);
  }

  void begin_request() {
    parser_ = std::make_unique<Parser>();
    Parser& parser = *parser_;
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // each route has its own
    request_ = {};
    admission_ = {};
    keep_alive_ = false;
    if (held_ > 0) site_.held_bytes -= std::exchange(held_, 0);
    if (body_.capacity() > kSmallBytes) std::string().swap(body_);
    if (buffer_.capacity() > 2 * kSmallBytes) buffer_.shrink_to_fit();
    enter(Phase::idle);
  }

  void read() {
    const std::size_t room = held_ > 0 || phase_ == Phase::lingering ? kLargeBytes : kSmallBytes;
    socket_.async_read_some(
        buffer_.prepare(room),
        [self = shared_from_this()](ErrorCode error, std::size_t bytes) { self->on_read(error, bytes); });
  }

  void on_read(ErrorCode error, std::size_t bytes) {
    if (error == asio::error::operation_aborted && phase_ == Phase::reading) {
      return reject({408, "the request did not arrive in time"});
    }
    if (error || !socket_.is_open()) return;
    if (phase_ == Phase::lingering) return read();
    buffer_.commit(bytes);
    parse();
  }

  // False when the request is not HTTP, which has then been answered.
  bool put() {
    ErrorCode error;
    buffer_.consume(parser_->put(buffer_.data(), error));
    // The parser sets no limit on a chunk's header, nor on trailers.
    if (error == http::error::need_more && buffer_.size() > kMaxHeaderBytes)
      error = http::error::header_limit;
    if (!error || error == http::error::need_more) return true;
    reject(error == http::error::header_limit
               ? Refusal(431, "the headers have more than {} bytes", kMaxHeaderBytes)
               : Refusal(400, "this is not a valid HTTP/1.1 request: {}", error.message()));
    return false;
  }

  void parse() {
    Parser& parser = *parser_;
    if (!parser.is_header_done()) {
      // Some clients end a body with a line break that they do not count.
      while (phase_ == Phase::idle && (unparsed().starts_with('\r') || unparsed().starts_with('\n')))
        buffer_.consume(1);
      if (buffer_.size() == 0) return read();
      if (phase_ == Phase::idle) enter(Phase::reading);
      if (!put()) return;
      if (!parser.is_header_done()) return read();
      if (!admit()) return;
    }
    for (std::size_t before = 0; !parser.is_done() && buffer_.size() > 0 && buffer_.size() != before;) {
      before = buffer_.size();
      if (!put() || !hold()) return;
    }
    if (!parser.is_done()) return read();
    dispatch();
  }

  std::string_view unparsed() const {
    return {static_cast<const char*>(buffer_.data().data()), buffer_.size()};
  }
  bool takes_chunks() const { return parser_->get().version() >= 11; }

  // Once the head is there. False when the body is not wanted.
  bool admit() {
    const HttpRequest& message = parser_->get();
    request_ = view_of(message);
    admission_ = site_.api.admit(request_);
    const std::uint64_t length = parser_->content_length().value_or(0);
    const bool awaits_leave = length + parser_->chunked() > buffer_.size() && takes_chunks() &&
                              beast::iequals(message[http::field::expect], "100-continue");
    if (admission_.answer && (awaits_leave || length > kSmallBytes)) {
      respond(*admission_.answer);
      return false;
    }
    if (length > admission_.max_body()) {
      reject(admission_.too_large());
      return false;
    }
    ErrorCode ignored;
    if (awaits_leave)
      socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
    return true;
  }

  // Counts the body so far. False when there is no room for it.
  bool hold() {
    const std::size_t bytes = parser_->get().body().size();
    if (bytes <= kSmallBytes || (bytes <= admission_.max_body() && has_room_for(bytes))) return true;
    reject(bytes > admission_.max_body() ? admission_.too_large()
                                         : Refusal(503, "too many large requests are arriving"));
    return false;
  }

  // Makes this the connection's share.
  bool has_room_for(std::size_t bytes) {
    return (site_.held_bytes += bytes - std::exchange(held_, bytes)) <= kMaxHeldBytes;
  }

  void dispatch() {
    const HttpRequest& message = parser_->get();
    request_.body = message.body();
    keep_alive_ = message.keep_alive();
    if (!admission_.answer && admission_.route->path == kLivePath && beast::websocket::is_upgrade(message)) {
      return upgrade();
    }
    phase_ = Phase::working;
    working_ = shared_from_this();
    std::optional<Response> response = site_.api.handle(request_, admission_, loop_.desk, *this);
    if (!response) return;
    respond(std::move(*response));
    working_.reset();
  }

  void upgrade() {
    try {
      serve_live(loop_, socket_, request_, parser_->get());
      Response switched{.status = 101};
      site_.api.conclude(request_, admission_, switched);
    } catch (const std::exception&) {
      reject(Refusal::current());
    }
  }

  // The rest of the request is not read, so the connection cannot go on.
  void reject(const Refusal& refusal) {
    keep_alive_ = false;
    respond(refuse(admission_.protocol(), refusal));
  }

  void compose_head(Response& response) {
    site_.api.conclude(request_, admission_, response);
    keep_alive_ &= !site_.stopping;
    head_.clear();
    const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
    head_.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ").append(reason) += "\r\n";
    if (response.status != 204) head_.append("Content-Type: ").append(response.type) += "\r\n";
    if (response.streamed) {
      head_ += takes_chunks() ? "Transfer-Encoding: chunked\r\n" : "";
    } else if (response.status != 204) {
      head_.append("Content-Length: ").append(std::to_string(response.body.size())) += "\r\n";
    }
    if (!keep_alive_ || !takes_chunks())
      head_ += keep_alive_ ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
    head_.append("Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n").append(response.headers) +=
        "\r\n";
  }

  void respond(Response response) {
    if (broken_ && streaming_) return;
    if (response.body.size() > kLargeBytes && !has_room_for(held_ + response.body.size())) {
      response = refuse(admission_.protocol(), {503, "too many large answers are waiting for their readers"});
    }
    if (streaming_) {
      head_ = takes_chunks() ? "0\r\n\r\n" : "";
    } else {
      compose_head(response);
    }
    body_ = std::move(response.body);
    if (std::exchange(streaming_, false) || request_.method == "HEAD") body_.clear();
    broken_ = false;
    enter(Phase::writing);
    const std::array buffers{asio::buffer(head_), asio::buffer(body_)};
    asio::async_write(socket_, buffers, [self = shared_from_this()](ErrorCode error, std::size_t /*bytes*/) {
      if (!error) self->on_written();
    });
  }

  void on_written() {
    const bool goes_on = keep_alive_;
    is_new_ = false;
    const bool is_all_read = parser_->is_done() && buffer_.size() == 0;
    begin_request();
    if (goes_on) return parse();
    if (is_all_read) return;
    // Closing with bytes unread would reset the connection, and the client might never see the answer.
    ErrorCode ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
    enter(Phase::lingering);
    read();
  }

  void write_now(std::string_view bytes) {
    streaming_ = true;
    const Clock::time_point deadline = Clock::now() + site_.idle_timeout;
    while (!bytes.empty() && !broken_) {
      ErrorCode error;
      bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), error));
      pollfd room{socket_.native_handle(), POLLOUT, 0};
      if (error == asio::error::would_block) poll(&room, 1, 100);
      broken_ = error && (error != asio::error::would_block || site_.out_of_grace || Clock::now() > deadline);
    }
  }

  Site& site_;
  Socket socket_;
  beast::flat_buffer buffer_;
  Phase phase_ = Phase::idle;
  Clock::time_point idle_since_;
  Clock::time_point deadline_;
  bool is_new_ = true;
  std::shared_ptr<Connection> working_;  // while a worker has the request, no operation is pending

  // Of the request in hand.
  std::unique_ptr<Parser> parser_;
  Request request_;
  Admission admission_;
  std::size_t held_ = 0;  // its share of Site::held_bytes
  bool keep_alive_ = false;
  bool streaming_ = false;
  bool broken_ = false;
  std::string head_;
  std::string body_;
};

}  // namespace

void serve_http(Loop& loop, Socket socket, bool unwelcome) {
  std::make_shared<Connection>(loop, std::move(socket))->start(unwelcome);
}

}  // namespace mien::server
