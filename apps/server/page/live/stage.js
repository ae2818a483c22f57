// The large face, with its caption and its buttons.

import { Face } from "../character/face.js";
import { request } from "../common/api.js";
import { byId } from "../common/dom.js";
import { chip } from "../common/emotions.js";
import { attempt, onClick, showProblem } from "../common/forms.js";
import { recall, remember } from "../common/storage.js";
import { Player } from "./player.js";

/** @typedef {import("../character/expression.js").Pose} Pose */

const SOUND_LABELS = { on: "Sound on", off: "Sound off", blocked: "Tap for sound" };

const stage = byId("stage", HTMLElement);
const face = byId("face", Face);
const caption = byId("caption", HTMLElement);
const soundButton = byId("sound", HTMLButtonElement);

let performing = false;
/** @type {Pose} */
let livePose = {};
/** @type {Pose | null} */
let heldPose = null;

/** @type {() => void} */
function showPose() {
  face.pose = heldPose && !performing ? heldPose : livePose;
}

/**
 * Shows a pose whenever nothing is being performed. Null gives the face back.
 * @type {(pose: Pose | null) => void}
 */
export function holdPose(pose) {
  heldPose = pose;
  showPose();
}

/** @type {(cue: import("./connection.js").Cue) => void} */
function showCue(cue) {
  if (cue.type === "sentence") {
    stage.dataset.emotion = cue.action;
    caption.lang = cue.language;
    caption.replaceChildren(chip(cue.action), " ", cue.spoken);
    performing = true;
  } else if (cue.type === "end") {
    delete stage.dataset.emotion;
    caption.replaceChildren();
    performing = false;
    if (cue.error) showProblem(cue.error);
  }
}

export const player = new Player(
  (pose) => {
    livePose = pose;
    showPose();
  },
  showCue,
  recall("sessionStorage", "sound", null),
);

player.speaker.addEventListener("change", () => {
  const { state } = player.speaker;
  soundButton.dataset.state = state;
  byId("sound-label", HTMLElement).textContent =
    state === "off" && player.serverIsHeard ? "Server's speaker" : SOUND_LABELS[state];
});

soundButton.addEventListener("click", () => {
  const wanted = soundButton.dataset.state !== "on";
  remember("sessionStorage", "sound", wanted);
  player.setSound(wanted);
});

/** @type {() => Promise<void>} */
function stop() {
  player.cut();
  return request("POST", "/v1/cancel", {});
}

onClick("stop", stop);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && performing) attempt(stop);
});
