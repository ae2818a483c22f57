// ROS 2 through rosbridge: the channels as a JointState, and the action as a ROS4HRI Expression.
#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <map>
#include <nlohmann/json.hpp>

#include "base/json_object.h"
#include "emotion/affect.h"
#include "output/send/receiver.h"
#include "output/send/web_socket.h"

namespace mien {
namespace {

constexpr int kDefaultPort = 9090;

// One of the 25 in hri_msgs/Expression. A user's action may be named after any of them.
std::string expression_of(const std::string& action) {
  static const std::map<std::string, std::string> kOfActions{
      {"anger", "angry"}, {"anxiety", "vulnerable"}, {"expect", "excited"},
      {"fear", "scared"}, {"hate", "disgusted"},     {"joy", "happy"},
      {"love", "happy"},  {"sadness", "sad"},        {"surprise", "surprised"}};
  static constexpr std::array kExpressions{
      "neutral",   "angry",      "sad",       "happy",      "surprised",    "disgusted",   "scared",
      "pleading",  "vulnerable", "despaired", "guilty",     "disappointed", "embarrassed", "horrified",
      "skeptical", "annoyed",    "furious",   "suspicious", "rejected",     "bored",       "tired",
      "asleep",    "confused",   "amazed",    "excited"};
  if (kOfActions.contains(action)) return kOfActions.at(action);
  return std::ranges::find(kExpressions, action) != kExpressions.end() ? action : "neutral";
}

Affect affect_of(const std::string& action) {
  if (action.empty()) return {};
  return AffectScale(LabelSet({action}))(std::array{1.0F}).value_or(Affect());
}

JsonObject header() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  constexpr long long kBillion = 1'000'000'000;
  return JsonObject()
      .add("stamp", JsonObject().add("sec", now.count() / kBillion).add("nanosec", now.count() % kBillion))
      .add("frame_id", "");
}

// Empty for "off". rosbridge only logs a bad name, so it is checked here.
std::string topic(Url& url, const std::string& setting, const std::string& fallback) {
  std::string name = url.text(setting, fallback);
  if (name == "off") return {};
  if (!name.starts_with('/')) name.insert(0, "/");
  bool valid = !name.ends_with('/');
  for (std::size_t at = 1; at < name.size(); ++at) {
    const auto letter = static_cast<unsigned char>(name[at]);
    valid &= std::isalpha(letter) || letter == '_' ||
             (name[at - 1] != '/' && (letter == '/' || std::isdigit(letter)));
  }
  if (!valid) throw UsageError("{} must be a ROS topic such as {}, or off, not {}", setting, fallback, name);
  return name;
}

class RosReceiver final : public Receiver {
 public:
  explicit RosReceiver(const Request& request)
      : Receiver({.moves_hardware = true}),
        rig_(request.rig),
        report_(without_repeats(request.report)),
        endpoint_(request.url.endpoint(kDefaultPort)),
        joints_(topic(request.url, "joints", "/joint_states")),
        expression_(topic(request.url, "expression", "/robot_face/expression")) {
    if (joints_ == expression_)
      throw UsageError("joints and expression cannot both be {}", joints_.empty() ? "off" : joints_);
    for (const Channel& channel : rig_.channels) names_.push_back(channel.name);
  }

  bool connect(std::vector<double>& /*shown*/) override {
    socket_ = std::make_unique<WebSocket>(endpoint_, "start rosbridge_server", abandoned);
    send("advertise", joints_, "type", "sensor_msgs/msg/JointState");
    send("advertise", expression_, "type", "hri_msgs/msg/Expression");
    frames_since_expression_ = kFramesPerSecond;
    return true;
  }

  void show(const Pose& pose) override {
    keep_alive();
    // It is repeated, since a subscriber that is still being discovered misses the first.
    if (++frames_since_expression_ >= kFramesPerSecond || pose.doing.action != doing_.action ||
        pose.doing.intensity != doing_.intensity) {
      publish_expression(pose.doing);
    }
    std::vector<double> positions(names_.size());
    for (std::size_t index = 0; index < names_.size(); ++index)
      positions[index] = rig_.channels[index].radians(pose.values[index]);
    send("publish", joints_, "msg",
         JsonObject().add("header", header()).add("name", names_).add("position", positions));
  }

  void keep_alive() override {
    socket_->keep_in_step();
    const std::optional<std::string> text = socket_->receive(0);
    if (!text) return;
    auto message = nlohmann::json::parse(*text, nullptr, false);
    if (!message.is_object() || message["op"] != "status" || !message["msg"].is_string()) return;
    report_("rosbridge says: " + quoted_from_server(message["msg"].get<std::string>()));
  }

  // rosbridge withdraws the topics of a client that leaves.
  void close() override {
    if (!doing_.action.empty()) publish_expression({});
    socket_->close();
  }

  void drop() noexcept override { socket_.reset(); }

 private:
  template <class Value>
  void send(std::string_view operation, const std::string& topic, std::string_view key, const Value& value) {
    if (!topic.empty())
      socket_->send(JsonObject().add("op", operation).add("topic", topic).add(key, value).text());
  }

  void publish_expression(const Doing& doing) {
    const Affect affect = affect_of(doing.action);
    const auto intensity = static_cast<float>(doing.intensity);
    send("publish", expression_, "msg",
         JsonObject()
             .add("header", header())
             .add("expression", expression_of(doing.action))
             .add("valence", affect.valence * intensity)
             .add("arousal", affect.arousal * intensity)
             .add("confidence", 1.0));
    doing_ = doing;
    frames_since_expression_ = 0;
  }

  const Rig& rig_;
  Report report_;
  Endpoint endpoint_;
  std::string joints_;  // the topics
  std::string expression_;
  std::vector<std::string> names_;
  std::unique_ptr<WebSocket> socket_;
  Doing doing_;
  int frames_since_expression_ = 0;
};

}  // namespace

extern const DestinationKind kRosDestination{
    .schemes = "ros rosbridge", .example = "ros://127.0.0.1:9090", .open = open_receiver<RosReceiver>};

}  // namespace mien
