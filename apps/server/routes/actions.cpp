// What an action editor needs.
#include <algorithm>
#include <cmath>
#include <utility>

#include "motion/mixer.h"
#include "server/live_client.h"
#include "server/routes.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

using Rows = std::vector<std::vector<double>>;

Rows keyframes_of(const Track& track) {
  Rows rows;
  for (const Keyframe& keyframe : track.keyframes) rows.push_back({keyframe.time, keyframe.value});
  return rows;
}

JsonObject action_json(const Action& action) {
  JsonObject json;
  json.add("name", action.name).add("fade", action.fade).add("blinks_per_minute", action.blinks_per_minute);
  if (action.loop_end > 0) json.add("loop", std::vector{action.loop_start, action.loop_end});
  const VoiceStyle& style = action.voice;
  JsonObject voice;
  voice.add("rate", style.rate)
      .add("pitch", style.pitch)
      .add("range", style.range)
      .add("volume", style.volume);
  json.add("voice", voice.add("name", style.name).add("instructions", style.instructions));
  json.add("cues", JsonObject().add("words", action.cues.words).add("except", action.cues.except));
  JsonObject controls;
  for (const auto& [control, track] : action.controls)
    controls.add(kControlNames[control], keyframes_of(track));
  JsonObject channels;
  for (const auto& [name, track] : action.channels) channels.add(name, keyframes_of(track));
  return json.add("controls", controls).add("channels", channels);
}

double seconds_to_show(const Action& action) {
  double last = action.loop_end;
  for (const auto& [control, track] : action.controls) last = std::max(last, track.keyframes.back().time);
  for (const auto& [name, track] : action.channels) last = std::max(last, track.keyframes.back().time);
  return std::clamp<double>(last + 1, 3, kMaxPreviewSeconds);
}

std::vector<double> pose_at(double time, const Action& action, double intensity, const Rig& rig) {
  std::vector<double> pose(rig.channels.size());
  action.sample(time, rig, pose);
  for (std::size_t index = 0; index < pose.size(); ++index) {
    const Channel& channel = rig.channels[index];
    const double value = std::clamp(channel.rest + intensity * pose[index], channel.min, channel.max);
    pose[index] = std::round(value * rig.ticks_per_unit()) / rig.ticks_per_unit();
  }
  return pose;
}

}  // namespace

Response rig(Call& call) {
  const Rig& live = call.services.show.live_rig();
  std::vector<JsonObject> controls(kControlCount);
  for (int control = 0; control < kControlCount; ++control) {
    controls[control]
        .add("name", kControlNames[control])
        .add("min", control >= kGazeLeft ? -1 : 0)
        .add("max", 1);
  }
  return {JsonObject()
              .add("name", live.name())
              .add("channels", channels_json(live))
              .add("controls", controls)
              .text()};
}

Response actions(Call& call) {
  std::vector<JsonObject> list(call.services.actions.size());
  std::ranges::transform(call.services.actions, list.begin(), action_json);
  return {JsonObject().add("actions", list).text()};
}

Response preview_action(Call& call) {
  call.move_to(Lane::work);
  const Fields fields = call.fields();
  fields.allow_only({"action", "seconds", "intensity", "perform", "text", "interrupt"});
  const std::string& file = fields.text("action");
  if (file.size() > kMaxActionBytes) throw Refusal(413, "an action has at most {} bytes", kMaxActionBytes);
  Show& show = call.services.show;
  const auto action = std::make_shared<Action>(Action::parse(file, "action", show.performer().rigs()));
  const double seconds = fields.number("seconds", 0.1, kMaxPreviewSeconds).value_or(seconds_to_show(*action));
  const double intensity = fields.number("intensity", 0, 1).value_or(1);

  Mixer mixer({show.live_rig()});
  mixer.begin(*action, intensity);
  Rows frames;
  Rows poses;
  for (int frame = 0; frame <= std::lround(seconds * kFramesPerSecond); ++frame) {
    frames.push_back(mixer.next().values.front());
    poses.push_back(
        pose_at(static_cast<double>(frame) / kFramesPerSecond, *action, intensity, show.live_rig()));
  }
  JsonObject json =
      frames_json(show.live_rig(), frames).add("poses", poses).add("action", action_json(*action));
  if (!fields.flag("perform")) return {json.text()};

  const std::string text = fields.text_or("text");
  require_performable(text.size());
  action->voice.name.clear();  // eSpeak NG reads a voice from the file of its name
  const Act act = show.begin({.intensity = intensity, .action = action, .gesture_seconds = seconds},
                             fields.flag("interrupt"));
  act.performance->end(trimmed(text).empty() ? "[neutral]" : text);  // a tag alone is a gesture
  return {json.add("performance", act.id).text()};
}

}  // namespace mien::server
