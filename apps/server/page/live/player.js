// Plays the live stream: each frame's sound and pose go out at the same time on the speaker's clock.

import { REST } from "../character/expression.js";
import { Speaker } from "./speaker.js";

/** @typedef {import("../character/expression.js").Pose} Pose */
/** @typedef {import("./connection.js").Cue} Cue */
/** @typedef {import("./connection.js").Frame} Frame */

// Seconds by which frames are held back against jitter. Without sound the face must keep up with the server's speaker.
const DELAY_WITH_SOUND = 0.12;
const DELAY_WITHOUT_SOUND = 0.03;
const LONGEST_DELAY = 0.5;
const DRIFT = 0.05;
const LONGEST_BACKLOG = 2;
const FRAMES_AFTER_CUT = 20; // in which the lips close

const ASLEEP = { ...REST, eyelids: 0, eyes_vertical: 95, head_tilt_left: 80, lean: 105 };
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const onServersMachine = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(location.hostname);

export class Player {
  speaker = new Speaker();
  /** @type {import("./connection.js").Hello | undefined} */
  #hello;
  /** @type {{at: number, message: Frame | Cue}[]} */
  #queue = [];
  #offset = NaN; // from the server's clock to the speaker's, in whole samples
  #extraDelay = 0;
  #framesToHurry = 0;
  #sound;
  #onPose;
  #onCue;

  /**
   * @param {(pose: Pose) => void} onPose
   * @param {(cue: Cue) => void} onCue Called when the cue's moment is heard.
   * @param {boolean | null} sound With null, the page sounds unless the server does so on this machine.
   */
  constructor(onPose, onCue, sound) {
    this.#onPose = onPose;
    this.#onCue = onCue;
    this.#sound = sound;
    this.speaker.addEventListener("change", () => this.cut()); // the clock is another one
    /** @type {() => void} */
    const animate = () => {
      this.#showUntil(this.speaker.heard);
      requestAnimationFrame(animate);
    };
    animate();
  }

  /** @returns {boolean} Whether the server's own speaker can be heard where the page is. */
  get serverIsHeard() {
    return onServersMachine && Boolean(this.#hello?.speaker);
  }

  /**
   * @param {boolean | null} sound
   * @returns {void}
   */
  setSound(sound) {
    this.#sound = sound;
    if (this.#hello) this.speaker.configure(sound ?? !this.serverIsHeard, this.#hello.sample_rate);
  }

  /**
   * @param {import("./connection.js").Message} message
   * @returns {void}
   */
  receive(message) {
    if (message.type === "hello") {
      this.#hello = message;
      this.setSound(this.#sound);
    } else if (message.type === "cut") {
      this.cut();
    } else if (message.type === "frame") {
      this.#schedule(message);
      if (document.hidden) this.#showUntil(this.speaker.heard); // a hidden page gets no animation frames
    } else {
      this.#queue.push({ at: -Infinity, message }); // due as soon as the frames before it are
    }
  }

  /**
   * Stops the sound, and takes the face to the same point.
   * @returns {void}
   */
  cut() {
    this.speaker.silence();
    this.#showUntil(Infinity);
    this.#offset = NaN;
    this.#framesToHurry = FRAMES_AFTER_CUT;
  }

  /**
   * For when the connection is lost.
   * @returns {void}
   */
  sleep() {
    this.cut();
    this.#onCue({ type: "end" });
    this.#onPose(ASLEEP);
  }

  /**
   * @param {Frame} frame
   * @returns {void}
   */
  #schedule(frame) {
    if (!this.#hello) return;
    const { sample_rate: rate, fps } = this.#hello;
    const { now, state } = this.speaker;
    const sample = Math.floor((frame.number * rate) / fps);
    const lead = (sample + this.#offset) / rate - now;

    const ranDry = lead < 0 && Boolean(frame.audio) && state === "on";
    if (ranDry) this.#extraDelay = Math.min(this.#extraDelay + DRIFT, LONGEST_DELAY - DELAY_WITH_SOUND);
    const delay = state === "on" ? DELAY_WITH_SOUND + this.#extraDelay : DELAY_WITHOUT_SOUND;
    if (lead > LONGEST_BACKLOG) this.speaker.silence();
    // Moving the clock would be heard, so drift is put right only in silence.
    if (Number.isNaN(lead) || ranDry || (!this.speaker.busy && Math.abs(lead - delay) > DRIFT)) {
      this.#offset = Math.round((now + delay) * rate) - sample;
      for (const waiting of this.#queue) waiting.at = Math.min(waiting.at, now + delay);
    }

    const at = (sample + this.#offset) / rate;
    if (frame.audio) this.speaker.play(frame.audio, at);
    this.#framesToHurry = frame.audio ? 0 : this.#framesToHurry - 1;
    this.#queue.push({ at: this.#framesToHurry > 0 ? -Infinity : at, message: frame });
  }

  /**
   * @param {number} time
   * @returns {void}
   */
  #showUntil(time) {
    const firstLater = this.#queue.findIndex(({ at }) => at > time);
    let latest;
    for (const { message } of this.#queue.splice(0, firstLater < 0 ? Infinity : firstLater)) {
      if (message.type === "frame") latest = message;
      else this.#onCue(message);
    }
    if (!latest || !this.#hello) return;
    const { values, action } = latest;
    const still = reducedMotion.matches && !action;
    this.#onPose(
      still ? REST : Object.fromEntries(this.#hello.channels.map(({ name }, index) => [name, values[index]])),
    );
  }
}
