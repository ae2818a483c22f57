// The only file that includes Boost.Beast, which is slow to compile.
#include "output/send/web_socket.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <chrono>
#include <deque>
#include <functional>

#include "base/error.h"
#include "base/numbers.h"
#include "text/unicode.h"

namespace mien {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;

constexpr std::size_t kMaxMessageBytes = 1 << 20;
constexpr std::size_t kMaxUnread = 64;

}  // namespace

struct WebSocket::State {
  // Notes how an operation ended.
  struct Done {
    State* state;
    void operator()(beast::error_code error, std::size_t /*bytes*/ = 0) const { state->result = error; }
  };

  const std::atomic<bool>& abandoned;
  asio::io_context context{1};
  beast::flat_buffer buffer;
  std::string sending;
  beast::websocket::stream<Socket, false> stream{context.get_executor()};
  std::optional<beast::error_code> result;
  beast::error_code read_failure;
  std::deque<std::string> unread;
  long long pings = 0;
  long long last_pong = 0;  // the number of the ping that it answered

  // Whether `ready` came true in time. Whatever has arrived is handled first.
  bool wait(double seconds, const std::function<bool()>& ready) {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
    while (true) {
      context.restart();
      // A server that never stops talking must not hold this up.
      for (int handled = 0; handled < 256 && context.poll_one() > 0;) ++handled;
      if (ready()) return true;
      if (read_failure) throw Error("the connection was closed");
      if (abandoned) throw Error("it does not answer");
      if (Clock::now() >= deadline) return false;
      context.run_one_for(std::chrono::milliseconds(20));
    }
  }

  // Waits for the operation that was given a Done.
  beast::error_code outcome() {
    if (!wait(kAnswerSeconds, [&] { return result.has_value(); })) throw Error("it does not answer");
    return std::exchange(result, std::nullopt).value_or(beast::error_code());
  }

  void connect(const Endpoint& endpoint, std::string_view advice) {
    beast::error_code error;
    const auto addresses = Tcp::resolver(context).resolve(endpoint.host, std::to_string(endpoint.port),
                                                          Tcp::resolver::flags(), error);
    if (error) throw Error("cannot find the host: {}", error.message());
    Socket& socket = stream.next_layer();
    for (const auto& address : addresses) {
      socket.close(error);
      socket.async_connect(address.endpoint(), Done{this});
      error = outcome();
      if (!error) break;
    }
    if (error == asio::error::connection_refused) throw Error("nothing is listening there ({})", advice);
    if (error) throw Error("cannot reach it: {}", error.message());
    socket.set_option(Tcp::no_delay(true), error);
    socket.set_option(Socket::send_buffer_size(16 << 10), error);
  }

  void read_on() {
    stream.async_read(buffer, [this](beast::error_code error, std::size_t /*bytes*/) {
      read_failure = error;
      if (error) return;
      if (unread.size() == kMaxUnread) unread.pop_front();
      unread.push_back(beast::buffers_to_string(buffer.data()));
      buffer.clear();
      read_on();
    });
  }
};

WebSocket::WebSocket(const Endpoint& endpoint, std::string_view advice, const std::atomic<bool>& abandoned)
    : state_(new State{abandoned}) {
  State& state = *state_;
  state.connect(endpoint, advice);
  state.stream.auto_fragment(false);
  state.stream.read_message_max(kMaxMessageBytes);
  state.stream.control_callback([&state](beast::websocket::frame_type type, beast::string_view payload) {
    if (type != beast::websocket::frame_type::pong) return;
    state.last_pong = whole_text_as<long long>({payload.data(), payload.size()}).value_or(state.last_pong);
  });
  const bool ipv6 = endpoint.host.find(':') != std::string::npos;
  const std::string host =
      fmt::format("{}:{}", ipv6 ? '[' + endpoint.host + ']' : endpoint.host, endpoint.port);
  state.stream.async_handshake(host, endpoint.path, State::Done{&state});
  if (const auto error = state.outcome()) throw Error("it is not a WebSocket server ({})", error.message());
  state.read_on();
}

WebSocket::~WebSocket() = default;

void WebSocket::send(const std::string& text) {
  state_->wait(0, [] { return false; });  // throws if the server has left, before a frame is lost
  state_->sending = text;
  state_->stream.async_write(asio::buffer(state_->sending), State::Done{state_.get()});
  if (state_->outcome()) throw Error("the connection was closed");
}

std::optional<std::string> WebSocket::receive(double seconds) {
  if (!state_->wait(seconds, [&] { return !state_->unread.empty(); })) return std::nullopt;
  std::string message = std::move(state_->unread.front());
  state_->unread.pop_front();
  return message;
}

void WebSocket::keep_in_step() {
  State& state = *state_;
  // A server that has never answered a ping may not know how to.
  const auto in_step = [&] { return state.last_pong == 0 || state.pings - state.last_pong < kMaxUnanswered; };
  if (!state.wait(kAnswerSeconds, in_step)) throw Error("it does not answer");
  state.stream.async_ping(std::to_string(++state.pings).c_str(), State::Done{&state});
  if (state.outcome()) throw Error("the connection was closed");
}

void WebSocket::close() {
  State& state = *state_;
  state.stream.async_close(beast::websocket::close_code::normal, State::Done{&state});
  state.wait(kAnswerSeconds, [&] { return state.result || state.read_failure; });
}

std::string quoted_from_server(std::string_view text) {
  constexpr std::size_t kMaxBytes = 200;
  std::string line;
  for (std::size_t offset = 0; offset < text.size() && line.size() < kMaxBytes;) {
    const std::size_t start = offset;
    const char32_t letter = next_code_point(text, offset);
    const bool control = letter < U' ' || (letter >= 0x7F && letter < 0xA0);
    line += control ? " " : text.substr(start, offset - start);
  }
  return line;
}

}  // namespace mien
