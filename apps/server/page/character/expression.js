// Reads an expression from the 12 channels of the ren-xin rig, and from nothing else.
//
// The robot has one channel for its brows and none for the corners of its mouth, so it shows a feeling through
// combinations: low brows are anger with a level stare, and sorrow with a downward look. The drawing makes the
// same combinations plain. The eyelids count for little in them, since every blink would make them flicker.

import { ramp } from "./curves.js";

/** @typedef {Record<string, number>} Pose Each channel's value, from 0 to 255. */
/** @typedef {ReturnType<typeof readExpression>} Expression */

/** @type {Readonly<Pose>} */
export const REST = {
  eyebrow: 128,
  cheek: 0,
  eyelids: 200,
  eyes_horizontal: 128,
  eyes_vertical: 128,
  mouth_open: 0,
  mouth_round: 0,
  head_tilt_left: 0,
  head_tilt_right: 0,
  head_turn: 128,
  shrug: 0,
  lean: 128,
};

export const CHANNEL_MAX = 255;

/**
 * Movements from -1 or 0 to 1, with the viewer's right as positive, and how strongly each combination shows.
 * @param {Pose} pose
 */
export function readExpression(pose) {
  /** @type {(channel: string) => number} */
  const moved = (channel) => {
    const offset = pose[channel] - REST[channel];
    return offset / (offset < 0 ? REST[channel] : CHANNEL_MAX - REST[channel]);
  };
  const [brow, cheek, lids, gazeUp, shrug, lean] = [
    "eyebrow",
    "cheek",
    "eyelids",
    "eyes_vertical",
    "shrug",
    "lean",
  ].map(moved);
  const tilt = moved("head_tilt_left") - moved("head_tilt_right");

  const downcast = ramp(-gazeUp, 0.05, 0.14);
  const scowl = ramp(-brow, 0.05, 0.5) * (1 - downcast);
  const sneer = ramp(-brow, 0.08, 0.3) * ramp(cheek, 0.07, 0.2);
  const smile = ramp(cheek, -0.25, 0.8) * (1 - ramp(-brow, 0.02, 0.2));
  const worry = ramp(shrug - 0.6 * brow, 0.02, 0.16) * ramp(brow, 0.02, 0.14) * (1 - ramp(cheek, 0.03, 0.15));
  const eagerness = ramp(lean, 0.16, 0.42) * ramp(brow, 0.16, 0.3) * (1 - worry);
  return {
    brow,
    cheek,
    closed: Math.max(-lids, 0),
    wide: Math.max(lids, 0),
    gazeRight: moved("eyes_horizontal"),
    gazeUp,
    jaw: moved("mouth_open"),
    round: moved("mouth_round"),
    tilt,
    turn: moved("head_turn"),
    shrug,
    lean,
    smile,
    sneer,
    worry,
    eagerness,
    glare: scowl * (1 - sneer),
    sorrow: downcast * ramp(-brow, 0.02, 0.22) * ramp(lean, -0.04, 0.1),
    drowsiness: downcast * ramp(-lean, 0, 0.07) * ramp(-lids, 0.1, 0.35) * (1 - ramp(cheek, 0.05, 0.2)),
    terror: worry * ramp(-lean, 0.1, 0.45),
    startle: ramp(brow, 0.3, 0.65) * ramp(-lean, -0.1, 0.05) * (1 - ramp(cheek, 0.03, 0.15)) * (1 - worry),
    fondness:
      ramp(cheek, 0.12, 0.35) *
      ramp(lean, 0.13, 0.25) *
      ramp(Math.abs(tilt), 0.12, 0.3) *
      (1 - ramp(Math.abs(brow), 0.17, 0.26)),
  };
}
