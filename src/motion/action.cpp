#include "motion/action.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/resources.h"
#include "base/setting.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr int kVersion = 1;
constexpr double kMaxSeconds = 3600;

// One number to hold, or [[time, value], ...].
Track read_track(const Setting& setting, double lowest, double highest) {
  if (!setting.is_list()) return {{{0, setting.number(lowest, highest)}}};
  Track track;
  for (const Setting& item : setting.list()) {
    if (!item.is_list() || item.list().size() != 2) item.fail("a keyframe is written [seconds, value]");
    const std::vector<Setting> pair = item.list();
    const double time = pair[0].number(0, kMaxSeconds);
    if (!track.keyframes.empty() && time <= track.keyframes.back().time) {
      item.fail(fmt::format("the times of {} must rise, but {} follows {}", setting.name(), time,
                            track.keyframes.back().time));
    }
    track.keyframes.push_back({time, pair[1].number(lowest, highest)});
  }
  if (track.keyframes.empty()) setting.fail(fmt::format("{} has no keyframes", setting.name()));
  return track;
}

Track read_channel_track(const Setting& setting, std::span<const Rig> rigs) {
  std::vector<std::string> names;
  for (const Rig& rig : rigs) {
    if (const auto index = rig.find(setting.name())) {
      return read_track(setting, rig.channels[*index].min, rig.channels[*index].max);
    }
    names.push_back(rig.name());
  }
  setting.fail(fmt::format("the rig {} has no channel \"{}\"", fmt::join(names, " or "), setting.name()));
}

std::string action_name(const Path& path) { return folded(path.stem().string()); }

// Hidden files are the leftovers of editors and of macOS.
std::map<std::string, Path> action_files(const Path& folder) {
  std::error_code error;
  std::map<std::string, Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const Path& path = entry.path();
    if (folded(path.extension().string()) != ".toml" || path.filename().string().starts_with('.')) continue;
    if (!files.emplace(action_name(path), path).second) {
      throw Error("{} has two files for the action {}", folder.string(), action_name(path));
    }
  }
  if (error) throw Error("cannot read the folder of actions {}: {}", folder.string(), error.message());
  if (files.empty()) throw Error("{} has no action files, such as joy.toml", folder.string());
  return files;
}

}  // namespace

VoiceStyle read_voice(const Setting& voice, const VoiceStyle& base) {
  voice.allow_only({"rate", "pitch", "range", "volume", "name", "instructions"});
  const auto text_or = [&](std::string_view key, const std::string& fallback) {
    const std::optional<Setting> found = voice.find(key);
    return found ? found->text() : fallback;
  };
  return {voice.number_or("rate", base.rate, 0.5, 2),
          voice.number_or("pitch", base.pitch, 0.6, 1.6),
          voice.number_or("range", base.range, 0, 2),
          voice.number_or("volume", base.volume, 0.1, 2),
          text_or("name", base.name),
          text_or("instructions", base.instructions)};
}

double ease(double progress) {
  progress = std::clamp(progress, 0.0, 1.0);
  return progress * progress * (3 - 2 * progress);
}

double Track::at(double time) const {
  const auto next = std::ranges::upper_bound(keyframes, time, {}, &Keyframe::time);
  if (next == keyframes.begin()) return next->value;
  const Keyframe& previous = *(next - 1);
  if (next == keyframes.end()) return previous.value;
  return std::lerp(previous.value, next->value, ease((time - previous.time) / (next->time - previous.time)));
}

Action Action::load(const Path& path, std::span<const Rig> rigs) {
  return parse(read_file(path, kMaxTomlBytes), path, rigs);
}

Action Action::parse(std::string_view text, const Path& path, std::span<const Rig> rigs) {
  const toml::table file = parse_toml(text, path);
  const Setting top = Setting::top(file, "action", kVersion);
  top.allow_only(
      {"format", "version", "fade", "loop", "blinks_per_minute", "voice", "cues", "controls", "channels"});
  Action action;
  action.name = action_name(path);
  action.fade = top.number_or("fade", action.fade, 0.01, 10);
  action.blinks_per_minute = top.number_or("blinks_per_minute", action.blinks_per_minute, 0, 60);
  if (const auto loop = top.find("loop")) {
    const std::vector<Setting> times = loop->list();
    if (times.size() != 2) loop->fail("loop is written [start, end], in seconds");
    action.loop_start = times[0].number(0, kMaxSeconds);
    action.loop_end = times[1].number(0, kMaxSeconds);
    if (action.loop_end <= action.loop_start) loop->fail("the loop must end after it starts");
  }
  if (const auto voice = top.find("voice")) action.voice = read_voice(*voice);
  if (const auto cues = top.find("cues")) {
    cues->allow_only({"words", "except"});
    if (const auto words = cues->find("words")) action.cues.words = words->texts();
    if (const auto except = cues->find("except")) action.cues.except = except->texts();
  }
  if (const auto controls = top.find("controls")) {
    for (const Setting& entry : controls->entries()) {
      const auto control = static_cast<Control>(entry.name_among("control", kControlNames));
      action.controls.emplace_back(control, read_track(entry, control >= kGazeLeft ? -1 : 0, 1));
    }
  }
  if (const auto channels = top.find("channels")) {
    for (const Setting& entry : channels->entries())
      action.channels.emplace_back(entry.name(), read_channel_track(entry, rigs));
  }
  if (action.controls.empty() && action.channels.empty())
    top.fail("the action has no [controls] or [channels]");
  return action;
}

void Action::sample(double time, const Rig& rig, std::span<double> offsets) const {
  if (loop_end > 0 && time > loop_end)
    time = loop_start + std::fmod(time - loop_start, loop_end - loop_start);
  Controls pose{};
  for (const auto& [control, track] : controls) pose[control] = track.at(time);
  for (std::size_t channel = 0; channel < offsets.size(); ++channel) {
    offsets[channel] = rig.channels[channel].offset(pose);
  }
  for (const auto& [channel, track] : channels) {
    if (const auto index = rig.find(channel)) offsets[*index] = track.at(time) - rig.channels[*index].rest;
  }
}

std::vector<Action> load_actions(std::span<const Rig> rigs, const Path& folder) {
  std::map<std::string, Path> files = folder.empty() ? std::map<std::string, Path>() : action_files(folder);
  files.merge(action_files(resource_path("assets/actions")));
  std::vector<Action> actions;
  actions.reserve(files.size());
  for (const auto& [name, path] : files) actions.push_back(Action::load(path, rigs));
  return actions;
}

}  // namespace mien
