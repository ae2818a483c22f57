// The Virtual Motion Capture protocol: OSC over UDP, for VRM avatars.
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cmath>
#include <map>

#include "output/osc_module.h"
#include "output/send/descriptor.h"
#include "output/send/receiver.h"

namespace mien {
namespace {

constexpr int kDefaultPort = 39539;
constexpr std::size_t kMaxPacket = 1400;  // leaves room for the headers in a frame of 1,500 bytes

// Unlike liblo's, a connected socket learns when nothing listens.
Descriptor connect_udp(const Endpoint& endpoint) {
  const addrinfo wanted{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int status =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &wanted, &found)) {
    throw Error("cannot find the host: {}", gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  // Receivers listen on IPv4, while "localhost" may give IPv6 first.
  const addrinfo* chosen = found;
  while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (!chosen) chosen = found;
  Descriptor udp(socket(chosen->ai_family, SOCK_DGRAM, 0));
  if (!udp || connect(udp.number(), chosen->ai_addr, chosen->ai_addrlen) != 0)
    throw system_failure("cannot reach it");
  fcntl(udp.number(), F_SETFD, FD_CLOEXEC);
  fcntl(udp.number(), F_SETFL, O_NONBLOCK);
  return udp;
}

std::string spelled(std::string name, std::string_view style) {
  static const std::map<std::string, std::string> kVrm1{{"Joy", "happy"},
                                                        {"Angry", "angry"},
                                                        {"Sorrow", "sad"},
                                                        {"Fun", "relaxed"},
                                                        {"A", "aa"},
                                                        {"I", "ih"},
                                                        {"U", "ou"},
                                                        {"E", "ee"},
                                                        {"O", "oh"},
                                                        {"Blink_L", "blinkLeft"},
                                                        {"Blink_R", "blinkRight"},
                                                        {"Surprised", "surprised"},
                                                        {"Neutral", "neutral"},
                                                        {"Blink", "blink"},
                                                        {"LookUp", "lookUp"},
                                                        {"LookDown", "lookDown"},
                                                        {"LookLeft", "lookLeft"},
                                                        {"LookRight", "lookRight"}};
  if (style == "vrm1" && kVrm1.contains(name)) return kVrm1.at(name);
  if (style == "capital") name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return name;
}

// x, y, z and w, for turns about z, then x, then y, as in Unity.
std::array<double, 4> quaternion(const std::array<double, 3>& radians) {
  const double sx = std::sin(radians[0] / 2), sy = std::sin(radians[1] / 2), sz = std::sin(radians[2] / 2);
  const double cx = std::cos(radians[0] / 2), cy = std::cos(radians[1] / 2), cz = std::cos(radians[2] / 2);
  return {cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz, cy * cx * sz - sy * sx * cz,
          cy * cx * cz + sy * sx * sz};
}

class VmcReceiver final : public Receiver {
 public:
  explicit VmcReceiver(const Request& request)
      : Receiver({}), rig_(request.rig), endpoint_(request.url.endpoint(kDefaultPort)) {
    const std::string style = request.url.choice("names", {"rig", "vrm1", "capital"});
    for (const Channel& channel : rig_.channels) names_.push_back(spelled(channel.name, style));
  }

  bool connect(std::vector<double>& /*shown*/) override {
    socket_ = connect_udp(endpoint_);
    keep_alive();
    while_listened_to([&] { socket_.read(1, 0.01); });  // the time for a refusal to come back
    return true;
  }

  void show(const Pose& pose) override {
    std::vector<OscMessage> messages = signs_of_life();
    std::vector<std::array<double, 3>> angles(rig_.bones.size());
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const Channel& channel = rig_.channels[index];
      for (const BoneTurn& turn : channel.turns)
        angles[turn.bone][turn.axis] += turn.sign * channel.radians(pose.values[index]);
    }
    for (std::size_t bone = 0; bone < angles.size(); ++bone) {
      std::vector<float> numbers(rig_.bones[bone].place.begin(), rig_.bones[bone].place.end());
      for (const double part : quaternion(angles[bone])) numbers.push_back(static_cast<float>(part));
      messages.push_back({"/VMC/Ext/Bone/Pos", rig_.bones[bone].name, numbers});
    }
    for (std::size_t index = 0; index < names_.size(); ++index) {
      if (!rig_.channels[index].turns.empty()) continue;
      messages.push_back({"/VMC/Ext/Blend/Val", names_[index], {static_cast<float>(pose.values[index])}});
    }
    messages.push_back({"/VMC/Ext/Blend/Apply"});
    send(messages);
  }

  void keep_alive() override { send(signs_of_life()); }
  void drop() noexcept override { socket_ = {}; }

 private:
  template <class Work>
  static void while_listened_to(Work work) {
    try {
      work();
    } catch (const Error&) {
      throw Error("nothing is listening there (switch on the avatar program's VMC receiver)");
    }
  }

  std::vector<OscMessage> signs_of_life() const {
    const std::chrono::duration<float> age = std::chrono::steady_clock::now() - opened_;
    return {{.address = "/VMC/Ext/OK", .integers = {1}}, {.address = "/VMC/Ext/T", .numbers = {age.count()}}};
  }

  void send(const std::vector<OscMessage>& messages) {
    pack_(messages, kMaxPacket, packets_);
    while_listened_to([&] {
      for (const std::string& packet : packets_) socket_.write(packet, 0.1);
    });
  }

  const Rig& rig_;
  Endpoint endpoint_;
  std::vector<std::string> names_;
  decltype(mien_osc_pack)* pack_ = module_function<decltype(mien_osc_pack)>("osc", "mien_osc_pack");
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  std::vector<std::string> packets_;
  Descriptor socket_;
};

bool has_only_bones_and_weights(const Rig& rig) {
  return std::ranges::all_of(rig.channels, [](const Channel& channel) {
    return !channel.turns.empty() || (!channel.servo && channel.min >= -1 && channel.max <= 1);
  });
}

}  // namespace

extern const DestinationKind kVmcDestination{.schemes = "vmc",
                                             .example = "vmc://127.0.0.1:39539",
                                             .open = open_receiver<VmcReceiver>,
                                             .own_rig = "vrm",
                                             .suits = has_only_bones_and_weights};

}  // namespace mien
