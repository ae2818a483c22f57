// An action's values at a moment, by the rules of docs/rigs.md. Sliders and portraits need them without a request.

import { clamp, mix, ramp } from "../character/curves.js";

/** @typedef {import("./api.js").Action} Action */
/** @typedef {import("./api.js").Channel} Channel */

/** @type {(track: import("./api.js").Track, time: number) => number} */
export function trackAt(track, time) {
  const next = track.findIndex(([seconds]) => seconds > time);
  if (next <= 0) return track[next === 0 ? 0 : track.length - 1][1];
  const [[start, from], [end, to]] = [track[next - 1], track[next]];
  return mix(from, to, ramp(time, start, end));
}

/** @type {(action: Action, channel: Channel, time: number) => number} */
export function channelAt(action, channel, time) {
  if (channel.name in action.channels) return trackAt(action.channels[channel.name], time);
  let value = channel.rest;
  for (const [control, track] of Object.entries(action.controls))
    value += (channel.moves[control] ?? 0) * trackAt(track, time);
  return clamp(value, channel.min, channel.max);
}

/** @type {(action: Action, channels: Channel[], time: number) => import("../character/expression.js").Pose} */
export const poseAt = (action, channels, time) =>
  Object.fromEntries(channels.map((channel) => [channel.name, channelAt(action, channel, time)]));
