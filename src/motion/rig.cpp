#include "motion/rig.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/resources.h"
#include "motion/frames.h"
#include "motion/settings.h"

namespace mien {
namespace {

constexpr int kVersion = 1;
constexpr std::size_t kMaxChannels = 1024;
constexpr double kMaxValue = 1e6;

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
  const auto same = [&](const Channel& other) { return other.name == name; };
  if (name == "time" || std::any_of(rig.channels.begin(), rig.channels.end(), same)) {
    setting.fail(fmt::format("the name \"{}\" is taken", name));
  }
  return name;
}

Channel read_channel(const Setting& entry, const Rig& rig) {
  entry.allow_only({"name", "min", "max", "rest", "speed", "moves"});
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
    channel.moves[move.control()] = move.number(-2 * kMaxValue, 2 * kMaxValue);
  }
  return channel;
}

}  // namespace

double Channel::offset(const Controls& pose) const {
  return std::inner_product(moves.begin(), moves.end(), pose.begin(), 0.0);
}

Rig Rig::load(const std::string& name_or_path) {
  Rig rig;
  rig.path = find_resource("rig", name_or_path, "assets/rigs", ".toml");
  const toml::table file = read_toml(rig.path);
  const Setting top = Setting::top(file, "rig", kVersion);
  top.allow_only({"format", "version", "decimals", "channels"});
  rig.decimals = static_cast<int>(top.number_or("decimals", 3, 0, 6));
  const Setting channels = top.at("channels");
  const std::vector<Setting> entries = channels.list();
  if (entries.empty() || entries.size() > kMaxChannels) {
    channels.fail(fmt::format("a rig has 1 to {} channels, not {}", kMaxChannels, entries.size()));
  }
  for (const Setting& entry : entries) rig.channels.push_back(read_channel(entry, rig));
  return rig;
}

double Rig::ticks_per_unit() const { return std::pow(10.0, decimals); }

double Rig::ticks_per_frame(const Channel& channel) const {
  return std::floor(channel.speed * ticks_per_unit() / kFramesPerSecond + 1e-9);
}

}  // namespace mien
