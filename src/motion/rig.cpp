#include "motion/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/resources.h"
#include "base/setting.h"
#include "motion/frames.h"
#include "motion/lips.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr int kVersion = 1;
constexpr std::string_view kFolder = "assets/rigs";
constexpr std::size_t kMaxChannels = 1024;
constexpr std::size_t kMaxBones = 1024;
constexpr double kMaxValue = 1e6;
constexpr double kKeptWhileSpeaking = 0.25;

double position(const Setting& setting, const Rig& rig, double lowest, double highest) {
  const double value = setting.number(lowest, highest);
  const double ticks = value * rig.ticks_per_unit();
  if (std::abs(ticks - std::round(ticks)) > 1e-3) {
    setting.fail(
        fmt::format("{} = {} has more than the rig's {} decimals", setting.name(), value, rig.decimals));
  }
  return value;
}

// Names go into a CSV header as they are, where other characters could split a column or start a formula.
std::string channel_name(const Setting& setting, const Rig& rig) {
  std::string name = setting.text();
  const bool plain = !name.empty() && name.find_first_of("=+-@ ") != 0 &&
                     std::none_of(name.begin(), name.end(), [](unsigned char byte) {
                       return byte < ' ' || byte == ',' || byte == ';' || byte == '"';
                     });
  if (!plain) setting.fail("a channel's name starts with a letter and has no comma, semicolon or quote");
  if (name == "time" || rig.find(name)) {
    setting.fail(fmt::format("the name \"{}\" is taken", name));
  }
  return name;
}

Servo read_servo(const Setting& entry, const Rig& rig) {
  entry.allow_only({"channel", "min_pulse", "max_pulse", "direction"});
  Servo servo;
  servo.channel = entry.at("channel").whole_number(0, kServoChannels - 1);
  for (const Channel& other : rig.channels) {
    if (other.servo && other.servo->channel == servo.channel) {
      entry.fail(fmt::format("servo channel {} already belongs to {}", servo.channel, other.name));
    }
  }
  servo.min_pulse = entry.at("min_pulse").number(kShortestPulse, kLongestPulse);
  servo.max_pulse = entry.at("max_pulse").number(kShortestPulse, kLongestPulse);
  if (servo.max_pulse <= servo.min_pulse) {
    entry.fail("max_pulse must be above min_pulse; direction = \"reversed\" turns a servo round");
  }
  servo.reversed = entry.at("direction").choice({"normal", "reversed"}) == 1;
  return servo;
}

std::vector<Bone> read_bones(const Setting& table) {
  const std::vector<Setting> entries = table.entries();
  if (entries.size() > kMaxBones)
    table.fail(fmt::format("a rig has at most {} bones, not {}", kMaxBones, entries.size()));
  std::vector<Bone> bones;
  for (const Setting& entry : entries) {
    const std::vector<Setting> place = entry.list();
    if (place.size() != 3) entry.fail("a bone's place is written [x, y, z], in metres");
    bones.push_back(
        {entry.name(), {place[0].number(-10, 10), place[1].number(-10, 10), place[2].number(-10, 10)}});
  }
  return bones;
}

std::vector<BoneTurn> read_turns(const Setting& table, const Rig& rig) {
  std::vector<BoneTurn> turns;
  for (const Setting& entry : table.entries()) {
    const auto bone = std::ranges::find(rig.bones, entry.name(), &Bone::name);
    if (bone == rig.bones.end()) entry.fail(fmt::format("the bone {} is not in [bones]", entry.name()));
    const std::size_t axis = entry.choice({"x", "y", "z", "-x", "-y", "-z"});
    turns.push_back({static_cast<std::size_t>(bone - rig.bones.begin()), axis % 3, axis < 3 ? 1.0 : -1.0});
  }
  return turns;
}

Channel read_channel(const Setting& entry, const Rig& rig) {
  entry.allow_only({"name", "min", "max", "rest", "speed", "unit", "moves", "visemes", "while_speaking",
                    "servo", "turns"});
  Channel channel;
  channel.name = channel_name(entry.at("name"), rig);
  channel.min = position(entry.at("min"), rig, -kMaxValue, kMaxValue);
  channel.max = position(entry.at("max"), rig, channel.min, kMaxValue);
  channel.rest = position(entry.at("rest"), rig, channel.min, channel.max);
  channel.speed = entry.at("speed").number(0, 1e3 * kMaxValue);
  if (rig.ticks_per_frame(channel) < 1) {
    entry.at("speed").fail(
        fmt::format("speed must be at least {} a second with {} decimals, or {} could never move",
                    kFramesPerSecond / rig.ticks_per_unit(), rig.decimals, channel.name));
  }
  for (const Setting& move : entry.at("moves").entries()) {
    channel.moves[move.name_among("control", kControlNames)] = move.number(-2 * kMaxValue, 2 * kMaxValue);
  }
  channel.opens_lips = channel.moves[kJawOpen] != 0;
  if (const auto visemes = entry.find("visemes")) {
    for (const Setting& move : visemes->entries()) {
      const std::size_t viseme = move.name_among("viseme", kVisemeNames);
      channel.visemes[viseme] = move.number(-2 * kMaxValue, 2 * kMaxValue);
      if (is_vowel(static_cast<Viseme>(viseme)) && !visemes->find("PP")) channel.opens_lips = true;
    }
  } else {
    channel.visemes = visemes_through(channel.moves);
  }
  channel.while_speaking =
      entry.number_or("while_speaking", channel.shapes_speech() ? kKeptWhileSpeaking : 1, 0, 1);
  if (const auto unit = entry.find("unit")) channel.in_degrees = unit->choice({"degrees", "radians"}) == 0;
  if (const auto servo = entry.find("servo")) {
    channel.servo = read_servo(*servo, rig);
    if (channel.min == channel.max) servo->fail("a servo's channel needs a max above its min");
  }
  if (const auto turns = entry.find("turns")) {
    if (!entry.find("unit")) turns->fail("a channel that turns a bone needs a unit: degrees or radians");
    channel.turns = read_turns(*turns, rig);
  }
  return channel;
}

}  // namespace

double Channel::offset(const Controls& pose) const {
  return std::inner_product(moves.begin(), moves.end(), pose.begin(), 0.0);
}

double Channel::offset(const Visemes& lips) const {
  return std::inner_product(visemes.begin(), visemes.end(), lips.begin(), 0.0);
}

bool Channel::shapes_speech() const {
  return opens_lips || std::ranges::any_of(visemes, [](double move) { return move != 0; });
}

double Channel::radians(double value) const { return in_degrees ? value * std::numbers::pi / 180 : value; }

Rig Rig::load(const std::string& name_or_path) {
  Rig rig;
  const bool shipped = std::ranges::binary_search(resource_names(kFolder, ".toml"), folded(name_or_path));
  rig.path = find_resource("rig", shipped ? folded(name_or_path) : name_or_path, kFolder, ".toml");
  const toml::table file = read_toml(rig.path);
  const Setting top = Setting::top(file, "rig", kVersion);
  top.allow_only({"format", "version", "decimals", "bones", "channels"});
  const auto decimals = top.find("decimals");
  rig.decimals = decimals ? decimals->whole_number(0, 6) : 3;
  if (const auto bones = top.find("bones")) rig.bones = read_bones(*bones);
  const Setting channels = top.at("channels");
  const std::vector<Setting> entries = channels.list();
  if (entries.empty() || entries.size() > kMaxChannels) {
    channels.fail(fmt::format("a rig has 1 to {} channels, not {}", kMaxChannels, entries.size()));
  }
  for (const Setting& entry : entries) rig.channels.push_back(read_channel(entry, rig));
  return rig;
}

std::optional<std::size_t> Rig::find(std::string_view channel) const {
  const auto found = std::ranges::find(channels, channel, &Channel::name);
  if (found == channels.end()) return std::nullopt;
  return found - channels.begin();
}

double Rig::ticks_per_unit() const { return std::pow(10.0, decimals); }

double Rig::ticks_per_frame(const Channel& channel) const {
  return std::floor(channel.speed * ticks_per_unit() / kFramesPerSecond + 1e-9);
}

}  // namespace mien
