// The action that is being edited, with its playhead and its history. It sends `change` after every change.

import { clamp } from "../character/curves.js";
import { channelAt, trackAt } from "../common/keyframes.js";

/** @typedef {import("../common/api.js").Action} Action */
/** @typedef {import("../common/api.js").Track} Track */
/** @typedef {import("../common/api.js").Range | import("../common/api.js").Channel} Part A control or a channel. */

export const TIME_STEP = 0.05;
const SHORTEST = 3;
const UNDO_STEPS = 100;

/** @type {(seconds: number) => number} */
const snapped = (seconds) => Number((Math.round(seconds / TIME_STEP) * TIME_STEP).toFixed(2));

/** @type {(part: Part) => "channels" | "controls"} */
const tableOf = (part) => ("moves" in part ? "channels" : "controls");

export class Draft extends EventTarget {
  time = 0;
  /** @type {Action[]} */
  #history = [];
  #gesture = "";

  /** @param {Action} action */
  constructor(action) {
    super();
    this.action = action;
    this.seconds = this.#fittingSeconds();
  }

  /** @returns {number} The time of the last keyframe, or of the loop's end. */
  get lastTime() {
    const { controls, channels, loop } = this.action;
    const tracks = [...Object.values(controls), ...Object.values(channels)];
    return Math.max(loop?.[1] ?? 0, ...tracks.map((track) => track[track.length - 1][0]));
  }

  /** @returns {boolean} */
  get canUndo() {
    return this.#history.length > 0;
  }

  /**
   * @param {(action: Action) => void} change
   * @param {string} gesture Changes in a row with the same name, such as those of one drag, are undone together.
   * @returns {void}
   */
  edit(change, gesture = "") {
    if (!gesture || gesture !== this.#gesture)
      this.#history = [...this.#history, structuredClone(this.action)].slice(-UNDO_STEPS);
    this.#gesture = gesture;
    change(this.action);
    this.resize(this.seconds);
  }

  /** @returns {void} */
  undo() {
    this.action = this.#history.pop() ?? this.action;
    this.#gesture = "";
    this.resize(this.seconds);
  }

  /**
   * @param {Action} action
   * @returns {void}
   */
  open(action) {
    this.edit(() => (this.action = structuredClone(action)));
    this.resize(this.#fittingSeconds());
  }

  /**
   * @param {number} seconds The length of the timeline, which always holds every keyframe.
   * @returns {void}
   */
  resize(seconds) {
    this.seconds = Math.max(seconds, Math.ceil(this.lastTime), 1);
    this.time = Math.min(this.time, this.seconds);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Sends `seek`.
   * @param {number} time
   * @returns {void}
   */
  seek(time) {
    this.time = clamp(time, 0, this.seconds);
    this.dispatchEvent(new Event("seek"));
  }

  /**
   * @param {number} share How far along the timeline, from 0 to 1.
   * @returns {number}
   */
  timeAt(share) {
    return snapped(clamp(share, 0, 1) * this.seconds);
  }

  /**
   * @param {Part} part
   * @returns {boolean} Whether the action names the part. A channel that it does not name follows the controls.
   */
  names(part) {
    return part.name in this.action[tableOf(part)];
  }

  /**
   * @param {Part} part
   * @param {number} time
   * @returns {number}
   */
  valueOf(part, time = this.time) {
    if ("moves" in part) return Math.round(channelAt(this.action, part, time));
    return Number(trackAt(this.action.controls[part.name] ?? [[0, 0]], time).toFixed(2));
  }

  /**
   * @param {Part} part
   * @returns {Track} Its keyframes. Those of a channel that follows the controls are at the times of theirs.
   */
  trackOf(part) {
    if (this.names(part)) return this.action[tableOf(part)][part.name];
    const controls = Object.keys("moves" in part ? part.moves : {});
    const times = new Set(
      controls.flatMap((control) => this.action.controls[control] ?? []).map(([time]) => time),
    );
    return [...times].sort((a, b) => a - b).map((time) => [time, this.valueOf(part, time)]);
  }

  /**
   * @param {Part} part
   * @returns {number} The index of its keyframe at the playhead, or -1.
   */
  keyframeAtPlayhead(part) {
    return this.trackOf(part).findIndex(([time]) => time === this.time);
  }

  /**
   * Sets the keyframe at the playhead, adding it if there is none.
   * @param {Part} part
   * @param {number} value
   * @returns {void}
   */
  setKeyframe(part, value) {
    /** @type {Track} */
    const track = [...this.trackOf(part).filter(([time]) => time !== this.time), [this.time, value]];
    this.setTrack(
      part,
      track.sort((a, b) => a[0] - b[0]),
      `set ${part.name} ${this.time}`,
    );
  }

  /**
   * Takes the playhead along. A keyframe stops short of its neighbours.
   * @param {Part} part
   * @param {number} index
   * @param {number} wanted
   * @returns {void}
   */
  moveKeyframe(part, index, wanted) {
    const track = structuredClone(this.trackOf(part));
    const [before, after] = [
      track[index - 1]?.[0] ?? -TIME_STEP,
      track[index + 1]?.[0] ?? this.seconds + TIME_STEP,
    ];
    const time = snapped(clamp(wanted, before + TIME_STEP, after - TIME_STEP));
    if (time <= before || time >= after || time === track[index][0]) return;
    track[index][0] = this.time = time;
    this.setTrack(part, track, `move ${part.name} ${index}`);
  }

  /**
   * @param {Part} part
   * @param {number} index
   * @returns {void}
   */
  removeKeyframe(part, index) {
    const track = this.trackOf(part).filter((_, each) => each !== index);
    // A channel without keyframes follows the controls, which would bring this one back.
    const stillsChannel = track.length === 0 && "moves" in part && !this.names(part);
    this.setTrack(part, stillsChannel ? [[0, part.rest]] : track);
  }

  /**
   * @param {Part} part
   * @param {Track} track An empty one takes the part out of the action.
   * @param {string} gesture
   * @returns {void}
   */
  setTrack(part, track, gesture = "") {
    this.edit((action) => {
      if (track.length) action[tableOf(part)][part.name] = track;
      else delete action[tableOf(part)][part.name];
    }, gesture);
  }

  /** @returns {number} */
  #fittingSeconds() {
    return Math.max(SHORTEST, Math.ceil(this.lastTime + 0.5));
  }
}
