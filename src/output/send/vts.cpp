// VTube Studio's plug-in API: JSON over a WebSocket.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/own_inputs.h"
#include "output/send/receiver.h"
#include "output/send/web_socket.h"
#include "text/unicode.h"

namespace mien {
namespace {

using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr int kDefaultPort = 8001;
constexpr std::size_t kMaxTokenBytes = 64;

// From VTube Studio's ErrorID.cs.
enum ErrorId { kNotAuthenticated = 8, kDenied = 50, kMadeByAnotherPlugin = 352, kIsBuiltIn = 354 };

bool is_built_in(const Channel& channel) {
  static constexpr std::array kNames{"FaceAngleX",    "FaceAngleY",    "FaceAngleZ", "FacePositionX",
                                     "FacePositionY", "FacePositionZ", "MouthOpen",  "MouthSmile",
                                     "Brows",         "BrowLeftY",     "BrowRightY", "EyeOpenLeft",
                                     "EyeOpenRight",  "EyeLeftX",      "EyeLeftY",   "EyeRightX",
                                     "EyeRightY",     "CheekPuff",     "TongueOut"};
  return std::ranges::find(kNames, channel.name) != kNames.end();
}

// A token is kept for each host and port, so that it only ever goes to where it came from.
class TokenFile {
 public:
  explicit TokenFile(const Endpoint& endpoint) {
    const char* config = std::getenv("XDG_CONFIG_HOME");
    const char* home = std::getenv("HOME");
    const Path folder = config && *config ? Path(config) : home && *home ? Path(home) / ".config" : Path();
    if (!folder.empty())
      path_ = folder / "mien/vtube-studio" / fmt::format("{}-{}.token", endpoint.host, endpoint.port);
  }

  // Empty when there is none, or it is damaged.
  std::string load() const {
    try {
      const std::string token(trimmed(read_file(path_, 2 * kMaxTokenBytes)));
      return std::ranges::all_of(token, [](char byte) { return byte >= ' ' && byte <= '~'; }) ? token : "";
    } catch (const Error&) {
      return {};
    }
  }

  void store(const std::string& token) const {
    if (path_.empty()) throw Error("HOME is not set");
    fs::create_directories(path_.parent_path());
    fs::permissions(path_.parent_path(), fs::perms::owner_all);
    forget_input(path_);
    OutputFile file(path_);
    fs::permissions(file.working_path(), fs::perms::owner_read | fs::perms::owner_write);
    file.stream() << token;
    file.commit();
  }

 private:
  Path path_;
};

struct Answer {
  Json data = Json::object();
  std::optional<int> error;
  std::string message;  // of the error
};

class VtsReceiver final : public Receiver {
 public:
  explicit VtsReceiver(const Request& request)
      : Receiver({}),
        rig_(request.rig),
        report_(without_repeats(request.report)),
        endpoint_(request.url.endpoint(kDefaultPort)),
        token_file_(endpoint_) {}

  bool connect(std::vector<double>& /*shown*/) override {
    if (!socket_) {
      socket_ = std::make_unique<WebSocket>(endpoint_, "start the API in VTube Studio's settings", abandoned);
      unanswered_ = 0;
      if (token_.empty()) token_ = token_file_.load();
      if (token_.empty() || !authenticate()) {
        send("AuthenticationTokenRequest", plugin());
        report_("click Allow in VTube Studio; this is asked only once");
      }
    }
    if (unanswered_ > 0 && !receive_token()) return false;
    create_parameters();
    return true;
  }

  void show(const Pose& pose) override {
    take_answers(kMaxUnanswered - 1);
    Json values = Json::array();
    for (const std::size_t channel : channels_) {
      values.push_back({{"id", rig_.channels[channel].name}, {"value", pose.values[channel]}});
    }
    last_frame_ = {{"faceFound", true}, {"mode", "set"}, {"parameterValues", std::move(values)}};
    send("InjectParameterDataRequest", last_frame_);
  }

  // A parameter that is not set for a second goes back to its default, which may be closed eyes.
  void keep_alive() override {
    take_answers(0);
    if (!last_frame_.is_null()) send("InjectParameterDataRequest", last_frame_);
  }

  void close() override {
    take_answers(0);
    socket_->close();
  }

  void drop() noexcept override { socket_.reset(); }

 private:
  static Json plugin() { return {{"pluginName", "Mien"}, {"pluginDeveloper", "Mien"}}; }

  void send(const char* type, const Json& data) {
    socket_->send(Json{
        {"apiName", "VTubeStudioPublicAPI"},
        {"apiVersion", "1.0"},
        {"requestID", std::to_string(++requests_)},
        {"messageType", type},
        {"data",
         data}}.dump());
    ++unanswered_;
  }

  std::optional<Answer> receive(double seconds) {
    const std::optional<std::string> text = socket_->receive(seconds);
    if (!text) return std::nullopt;
    --unanswered_;
    // The library's own messages are not passed on, since they quote the text, which may hold the token.
    Json message = Json::parse(*text, nullptr, false);
    if (!message.is_object() || !message["data"].is_object())
      throw Error("it does not answer as VTube Studio does");
    Answer answer{std::move(message["data"])};
    if (message["messageType"] != "APIError") return answer;
    answer.error = answer.data["errorID"].is_number_integer() ? answer.data["errorID"].get<int>() : -1;
    const std::string words = text_of(answer.data["message"]);
    const bool secret = !token_.empty() && words.find(token_) != std::string::npos;
    answer.message = fmt::format("VTube Studio's error {}", *answer.error) +
                     (secret ? "" : ": " + quoted_from_server(words));
    return answer;
  }

  static std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

  Answer next_answer() {
    std::optional<Answer> answer = receive(kAnswerSeconds);
    if (!answer) throw Error("it does not answer");
    return *std::move(answer);
  }

  bool authenticate() {
    Json request = plugin();
    request["authenticationToken"] = token_;
    send("AuthenticationRequest", request);
    Answer answer = next_answer();
    if (answer.error && answer.error != kDenied) throw Error("{}", answer.message);
    return answer.data["authenticated"] == true;
  }

  bool receive_token() {
    std::optional<Answer> answer = receive(0.1);
    if (!answer) return false;
    if (answer->error == kDenied) throw Refusal("access was denied in VTube Studio");
    if (answer->error) throw Error("{}", answer->message);
    token_ = text_of(answer->data["authenticationToken"]);
    if (token_.empty() || !authenticate()) throw Refusal("VTube Studio gave no token that it accepts");
    try {
      token_file_.store(token_);
    } catch (const std::exception& failure) {
      report_(fmt::format("cannot keep the token, so VTube Studio will ask again: {}", failure.what()));
    }
    return true;
  }

  // Channels that VTube Studio does not have become custom parameters, which a model can be mapped to.
  void create_parameters() {
    channels_.clear();
    std::string refusal;
    for (std::size_t index = 0; index < rig_.channels.size(); ++index) {
      const Channel& channel = rig_.channels[index];
      if (!is_built_in(channel)) {
        send("ParameterCreationRequest", {{"parameterName", channel.name},
                                          {"min", channel.min},
                                          {"max", channel.max},
                                          {"defaultValue", channel.rest}});
        const Answer answer = next_answer();
        if (answer.error && answer.error != kMadeByAnotherPlugin && answer.error != kIsBuiltIn) {
          if (refusal.empty()) refusal = fmt::format("{} ({})", channel.name, answer.message);
          continue;
        }
      }
      channels_.push_back(index);
    }
    if (channels_.empty()) throw Refusal("it takes none of the rig's channels, such as {}", refusal);
    const std::size_t left_out = rig_.channels.size() - channels_.size();
    if (left_out > 0)
      report_(fmt::format("it refuses {} of the rig's channels, such as {}", left_out, refusal));
  }

  void take_answers(int may_remain) {
    while (unanswered_ > 0) {
      const std::optional<Answer> answer = unanswered_ > may_remain ? next_answer() : receive(0);
      if (!answer) return;
      const int error = answer->error.value_or(0);
      if (error == kNotAuthenticated || error == kDenied) throw Error("access was revoked");
      if (answer->error) report_(answer->message);
    }
  }

  const Rig& rig_;
  Report report_;
  Endpoint endpoint_;
  TokenFile token_file_;
  std::string token_;
  std::unique_ptr<WebSocket> socket_;
  std::vector<std::size_t> channels_;  // those that it takes
  Json last_frame_;
  long long requests_ = 0;
  int unanswered_ = 0;
};

bool moves_built_in_parameters(const Rig& rig) { return std::ranges::any_of(rig.channels, is_built_in); }

}  // namespace

extern const DestinationKind kVtsDestination{.schemes = "vts vtube",
                                             .example = "vts://127.0.0.1:8001",
                                             .open = open_receiver<VtsReceiver>,
                                             .own_rig = "vtube-studio",
                                             .suits = moves_built_in_parameters};

}  // namespace mien
