// A team's connections: Gloo for the host's memory, NCCL for a GPU's, and a pulse that finds lost processes.
#include <ATen/ATen.h>

#include <future>
#include <thread>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#if MIEN_NCCL == 2
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
using Nccl = c10d::nccl2::ProcessGroupNCCL;
#elif MIEN_NCCL == 1
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
using Nccl = c10d::ProcessGroupNCCL;
#endif

#include "train/team.h"
#include "train/torch/failure.h"
#include "train/torch/meeting.h"

namespace mien {
namespace {

using namespace std::chrono_literals;
using Gloo = c10d::ProcessGroupGloo;
// c10d::ProcessGroup in libtorch 1, c10d::Backend in 2.
template <class Base>
Base* base_with(int (Base::*)() const);
using Group = std::remove_pointer_t<decltype(base_with(&Gloo::getRank))>;

// The pulse notices a loss, so a collective may wait for as long as another process has work to do.
constexpr auto kLongestWork = 24h * 7;
constexpr auto kPulse = 500ms;
// For the training thread to meet the loss itself, and to finish a file that it is writing.
constexpr auto kGrace = 5s;
constexpr const char* kLost =
    "another process of this run has stopped or cannot be reached; start them all again to resume from the "
    "last checkpoint";

// PyTorch would listen on the address of the machine's name, which on Debian is a loopback one.
std::shared_ptr<gloo::transport::Device> network_device(const Place& place) {
  const char* interface = std::getenv("GLOO_SOCKET_IFNAME");
  if (!interface || !*interface) return Gloo::createDeviceForHostname(address_towards(place));
  try {
    return Gloo::createDeviceForInterface(interface);
  } catch (const std::exception&) {
    throw Failure("GLOO_SOCKET_IFNAME must name one network interface with an address, not ", interface);
  }
}

// Null where Gloo has to serve.
c10::intrusive_ptr<Group> connect_gpus([[maybe_unused]] const c10::intrusive_ptr<c10d::Store>& store,
                                       [[maybe_unused]] const Place& place, at::Device device) {
  if (!device.is_cuda()) return {};
#ifdef MIEN_NCCL
  const auto options = Nccl::Options::create();
  options->timeout = kLongestWork;
  auto group = c10::make_intrusive<Nccl>(store, place.rank, place.size, options);
#if MIEN_NCCL == 2
  group->setBoundDeviceId(device);  // this connects it
#endif
  return group;
#else
  return {};
#endif
}

template <class Value>
at::Tensor view_of(std::span<Value> values) {
  return at::from_blob(values.data(), {std::ssize(values)}, c10::CppTypeToScalarType<Value>::value);
}

}  // namespace

class Team::Groups {
 public:
  Groups(const Place& place, const TeamSettings& settings) {
    const std::chrono::milliseconds patience(static_cast<std::int64_t>(1000 * settings.wait_seconds));
    const auto network = network_device(place);
    meeting_ = meet(place, patience);
    const auto keys = [&](const char* group) {
      return c10::make_intrusive<c10d::PrefixStore>(group, meeting_.store);
    };
    const auto connect = [&](const char* group, std::chrono::milliseconds timeout) {
      const auto options = Gloo::Options::create(timeout);
      options->devices = {network};
      return c10::make_intrusive<Gloo>(keys(group), place.rank, place.size, options);
    };
    try {
      pulse_ = connect("pulse", patience);
      watch_ = std::thread([this, on_loss = settings.on_loss] { watch(on_loss); });
      host_ = connect("host", kLongestWork);
      host_->barrier()->wait();
      gpus_ = connect_gpus(keys("gpus"), place, settings.device);
    } catch (const std::exception& error) {
      stop_watching();
      throw Failure("cannot connect to the other processes (", first_line(error),
                    "); GLOO_SOCKET_IFNAME and NCCL_SOCKET_IFNAME name the network interface to use");
    }
    if (!gpus_)
      meeting_.server.reset();  // it listens on every interface, and only NCCL has further use for it
  }

  Groups(const Groups&) = delete;
  ~Groups() {
    gpus_.reset();  // NCCL may hang here for a lost process, so the watch goes on meanwhile
    stop_watching();
  }

  void sum(const at::Tensor& values) {
    std::vector tensors{values};
    if (values.is_cpu() || !gpus_) return await([&] { return host_->allreduce(tensors); });
    try {
      gpus_->allreduce(tensors)->wait();
    } catch (const std::exception& error) {
      throw Failure("the GPUs cannot exchange their gradients (", first_line(error),
                    "); NCCL_DEBUG=INFO shows more");
    }
  }

  void broadcast(const at::Tensor& values, int from) {
    std::vector tensors{values};
    await([&] { return host_->broadcast(tensors, {.rootRank = from}); });
  }

 private:
  template <class Start>
  static void await(const Start& start) {
    try {
      start()->wait();
    } catch (const std::exception&) {  // Gloo's messages name only its own source files
      throw Failure(kLost);
    }
  }

  void watch(const std::function<void(const std::string&)>& on_loss) {
    try {
      while (stopped_.wait_for(kPulse) == std::future_status::timeout) pulse_->barrier()->wait();
    } catch (const std::exception&) {
      if (stopped_.wait_for(kGrace) == std::future_status::timeout && on_loss) on_loss(kLost);
    }
  }

  void stop_watching() {
    if (!watch_.joinable()) return;
    stop_.set_value();
    watch_.join();
  }

  Meeting meeting_;
  c10::intrusive_ptr<Group> pulse_, host_, gpus_;
  std::promise<void> stop_;
  std::future<void> stopped_ = stop_.get_future();
  std::thread watch_;
};

Team::Team(const Place& place, const TeamSettings& settings)
    : rank_(place.rank),
      size_(place.size),
      groups_(size_ > 1 ? std::make_shared<Groups>(place, settings) : nullptr) {}

void Team::sum(at::Tensor& on_device) const {
  if (groups_) groups_->sum(on_device);
}

void Team::sum(std::span<int> values) const {
  if (groups_ && !values.empty()) groups_->sum(view_of(values));
}

void Team::sum(std::span<float> values) const {
  if (groups_ && !values.empty()) groups_->sum(view_of(values));
}

void Team::sum(std::span<double> values) const {
  if (groups_ && !values.empty()) groups_->sum(view_of(values));
}

void Team::broadcast(std::span<std::byte> bytes, int from) const {
  if (groups_ && !bytes.empty())
    groups_->broadcast(at::from_blob(bytes.data(), {std::ssize(bytes)}, at::kByte), from);
}

}  // namespace mien
