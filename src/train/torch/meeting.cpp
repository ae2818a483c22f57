#include "train/torch/meeting.h"

#include <netdb.h>
#include <sys/socket.h>
#include <torch/version.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "train/torch/failure.h"

namespace mien {
namespace {

using std::chrono::milliseconds;
using Store = c10::intrusive_ptr<c10d::Store>;

std::string address_of(const Place& place) { return c10::str(place.host, ":", place.port); }

Store open_store(const Place& place, bool serves, milliseconds patience) {
  const c10d::TCPStoreOptions options{.port = static_cast<std::uint16_t>(place.port),
                                      .isServer = serves,
                                      .waitWorkers = false,
                                      .timeout = patience};
  return c10::make_intrusive<c10d::TCPStore>(place.host, options);
}

// The store of another version's torchrun may never answer, and libtorch would wait for it for ever. That
// store was up before this process, so a short wait is enough.
Store reach_launchers_store(const Place& place, milliseconds patience) {
  std::packaged_task<Store()> reach([=] {
    Store store = open_store(place, false, patience);
    store->add("mien/greetings", 1);
    return store;
  });
  std::future<Store> reached = reach.get_future();
  std::thread(std::move(reach)).detach();
  if (reached.wait_for(std::min(patience, milliseconds(20'000))) == std::future_status::timeout)
    throw std::runtime_error("no answer");
  return reached.get();
}

// torchrun keeps its store when it restarts the workers, so the addresses of the dead are still in it. Its
// count of restarts cannot tell the attempts apart, since each machine has its own. So each process draws a
// ticket, on which rank 0 writes the number of this attempt and how many processes it expects.
struct Invitation {
  std::int64_t attempt;
  int size;
};

Invitation await_invitation(c10d::Store& store) {
  const std::vector<std::uint8_t> bytes = store.get(c10::str("ticket ", store.add("tickets", 1)));
  Invitation invitation{};
  std::istringstream(std::string(bytes.begin(), bytes.end())) >> invitation.attempt >> invitation.size;
  return invitation;
}

std::int64_t invite(c10d::Store& store, const Place& place, milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const std::int64_t attempt = store.add("attempts", 1);
  const std::string invitation = c10::str(attempt, " ", place.size);
  for (std::int64_t answered = 0;; std::this_thread::sleep_for(milliseconds(10))) {
    const std::int64_t present = 1 + store.add(c10::str("joined ", attempt), 0);
    if (present == place.size) return attempt;
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure("only ", present, " of ", place.size, " processes joined at ", address_of(place),
                    " within training.wait_seconds");
    }
    for (const std::int64_t drawn = store.add("tickets", 0); answered < drawn;)
      store.set(c10::str("ticket ", ++answered),
                std::vector<std::uint8_t>(invitation.begin(), invitation.end()));
  }
}

std::int64_t join(c10d::Store& store, const Place& place) {
  const auto [attempt, size] = await_invitation(store);
  if (size != place.size) throw Failure("WORLD_SIZE is ", place.size, " here, but ", size, " at rank 0");
  if (store.add(c10::str("rank ", place.rank, " in ", attempt), 1) > 1)
    throw Failure("another process has RANK ", place.rank, " too");
  store.add(c10::str("joined ", attempt), 1);
  return attempt;
}

std::string advice(const Place& place) {
  if (place.launcher_has_store) {
    return "torchrun and this trainer's libtorch " TORCH_VERSION
           " may speak different protocols; then set TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1, "
           "and use --standalone or --rdzv-backend c10d";
  }
  return place.rank == 0 ? "MASTER_ADDR must be this machine, and MASTER_PORT free"
                         : "rank 0 must be running there";
}

}  // namespace

Meeting meet(const Place& place, milliseconds patience) {
  try {
    Meeting meeting;
    if (place.rank == 0 && !place.launcher_has_store) meeting.server = open_store(place, true, patience);
    const Store store = c10::make_intrusive<c10d::PrefixStore>(
        "mien", place.launcher_has_store ? reach_launchers_store(place, patience)
                                         : open_store(place, false, patience));
    const std::int64_t attempt = place.rank == 0 ? invite(*store, place, patience) : join(*store, place);
    meeting.store = c10::make_intrusive<c10d::PrefixStore>(c10::str("attempt ", attempt), store);
    return meeting;
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& error) {
    throw Failure("cannot meet the other processes at ", address_of(place), " (", first_line(error), "); ",
                  advice(place));
  }
}

// Connecting a datagram socket chooses a route, and sends nothing.
std::string address_towards(const Place& place) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(place.host.c_str(), std::to_string(place.port).c_str(), &hints, &found))
    throw Failure("cannot find MASTER_ADDR ", place.host, ": ", gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* target = found; target; target = target->ai_next) {
    const int probe = socket(target->ai_family, SOCK_DGRAM, 0);
    if (probe < 0) continue;
    sockaddr_storage storage{};
    auto* own = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof(storage);
    std::array<char, NI_MAXHOST> name{};
    const bool routed = connect(probe, target->ai_addr, target->ai_addrlen) == 0 &&
                        getsockname(probe, own, &size) == 0 &&
                        getnameinfo(own, size, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST) == 0;
    close(probe);
    if (routed) return name.data();
  }
  throw Failure("there is no route to MASTER_ADDR ", place.host);
}

}  // namespace mien
