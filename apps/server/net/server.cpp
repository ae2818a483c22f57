#include "server/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <deque>
#include <exception>
#include <thread>

#include "base/error.h"
#include "base/parallel.h"
#include "server/net/loop.h"

namespace mien::server {
namespace {

using namespace std::chrono_literals;
using Tcp = asio::ip::tcp;

constexpr auto kTick = 100ms;
// Connections beyond the limit that may be open while they are told so.
constexpr std::size_t kUnwelcome = 16;

// Raises the limit on descriptors, and leaves a share of them for models, devices and requests to --llm.
std::size_t most_connections() {
  constexpr rlim_t kReserve = 1024;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, kMaxConnections + kReserve));
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t reserve =
      std::min(std::clamp<rlim_t>(limit.rlim_cur / 8, 64, kReserve), limit.rlim_cur * 3 / 4);
  return std::min<rlim_t>(limit.rlim_cur - reserve, kMaxConnections);
}

Tcp::endpoint endpoint_of(const ServerOptions& options, asio::io_context& context) {
  std::string host = options.host == "localhost" ? "127.0.0.1" : options.host;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  ErrorCode error;
  const auto found = Tcp::resolver(context).resolve(host, std::to_string(options.port),
                                                    Tcp::resolver::numeric_service, error);
  if (error || host.empty()) throw UsageError("--host {} is not an address or a known name", options.host);
  return found.begin()->endpoint();
}

class NetworkThread {
 public:
  explicit NetworkThread(Site& site) : loop_(site, context_), thread_([this] { run(); }) {}
  NetworkThread(const NetworkThread&) = delete;
  NetworkThread& operator=(const NetworkThread&) = delete;
  // Waits for its connections to end.
  ~NetworkThread() {
    guard_.reset();
    thread_.join();
  }

  asio::io_context& context() { return context_; }
  void adopt(Socket socket, bool unwelcome, std::atomic<std::size_t>& arriving) {
    ++arriving;
    asio::post(context_, [this, socket = std::move(socket), unwelcome, &arriving]() mutable {
      const std::shared_ptr<void> arrived(nullptr, [&](void*) { --arriving; });
      serve_http(loop_, std::move(socket), unwelcome);
    });
  }
  void tick() {
    asio::post(context_, [this] {
      const Clock::time_point now = Clock::now();
      for (Link* link : loop_.links) link->tick(now);
    });
  }

 private:
  void run() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception&) {  // such as no memory: it costs that one connection
      }
    }
  }

  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> guard_{context_.get_executor()};
  Loop loop_;
  std::thread thread_;
};

}  // namespace

struct Server::State {
  // Takes the connections that are waiting. False when some must be left, for want of room or descriptors.
  bool accept_all(std::deque<NetworkThread>& threads, const Metrics& metrics) {
    while (true) {
      const std::size_t open = arriving + metrics.connections;
      if (open >= most + kUnwelcome) return false;
      NetworkThread& thread = threads[accepted % threads.size()];
      ErrorCode error;
      Socket socket = acceptor.accept(thread.context().get_executor(), error);
      if (error) return error == asio::error::would_block;
      ++accepted;
      thread.adopt(std::move(socket), open >= most, arriving);
    }
  }

  void await_connection() {
    if (!std::exchange(awaiting, true))
      acceptor.async_wait(Tcp::acceptor::wait_read, [this](ErrorCode) { awaiting = false; });
    context.restart();
    context.run_one_for(kTick / 4);
  }

  int threads = 0;
  std::size_t most = most_connections();
  asio::io_context context{1};
  Tcp::acceptor acceptor{context};
  Tcp::endpoint endpoint;
  bool awaiting = false;
  std::size_t accepted = 0;
  std::atomic<std::size_t> arriving = 0;  // accepted, but not yet counted by their thread
};

Server::Server(const ServerOptions& options) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.threads = options.threads > 0 ? options.threads : std::min(core_count(), 8);
  const Tcp::endpoint wanted = endpoint_of(options, state.context);
  try {
    state.acceptor = Tcp::acceptor(state.context, wanted);
    state.acceptor.non_blocking(true);
    state.endpoint = state.acceptor.local_endpoint();
  } catch (const boost::system::system_error& error) {
    if (error.code() == asio::error::address_in_use) {
      throw Error("port {} of {} is in use, perhaps by another mien serve; choose one with --port",
                  options.port, options.host);
    }
    throw Error("cannot listen on port {} of {}: {}", options.port, options.host, error.code().message());
  }
}

Server::~Server() = default;

bool Server::on_loopback() const { return state_->endpoint.address().is_loopback(); }

std::string Server::url() const {
  const asio::ip::address address = state_->endpoint.address();
  const std::string host = !address.is_unspecified() ? address.to_string()
                           : address.is_v6()         ? "::1"
                                                     : "127.0.0.1";
  return fmt::format("http://{}:{}", address.is_v6() ? "[" + host + "]" : host, state_->endpoint.port());
}

void Server::run(Api& api, const std::function<bool()>& stops) {
  State& state = *state_;
  Services& services = api.services();
  const std::chrono::duration<double> idle(services.options.allowed.idle_seconds);
  Site site{api, std::chrono::duration_cast<Clock::duration>(idle)};
  std::deque<NetworkThread> threads;
  while (std::ssize(threads) < state.threads) threads.emplace_back(site);
  const auto tick = [&] {
    for (NetworkThread& thread : threads) thread.tick();
  };

  std::exception_ptr failure;
  try {
    for (Clock::time_point next_tick; !stops();) {
      if (state.accept_all(threads, services.metrics)) {
        state.await_connection();
      } else {
        std::this_thread::sleep_for(5ms);
      }
      if (Clock::now() < next_tick) continue;
      next_tick = Clock::now() + kTick;
      tick();
      services.conversations.forget_idle();
    }
    state.accept_all(threads, services.metrics);  // these clients were told that they are connected
  } catch (...) {
    failure = std::current_exception();
  }

  ErrorCode ignored;
  state.acceptor.close(ignored);
  site.stopping = true;
  services.show.close();
  const Clock::time_point last_moment = Clock::now() + kGrace;
  while (state.arriving + services.metrics.connections > 0) {
    site.out_of_grace = Clock::now() > last_moment;
    tick();
    std::this_thread::sleep_for(10ms);
  }
  api.finish();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace mien::server
