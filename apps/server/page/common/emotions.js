// How an emotion is shown beside text. Its colour comes from styles/theme.css.

import { Face } from "../character/face.js";
import { element } from "./dom.js";
import { poseAt } from "./keyframes.js";

/** @type {Record<string, string>} The emotions of replies whose action has another name. */
const ACTION_NAMES = { disgust: "hate", happiness: "joy", satisfaction: "love" };
const PORTRAIT_SECONDS = 1.1; // by then every built-in action has reached its pose

/** @type {(emotion: string) => string} */
export const actionName = (emotion) => ACTION_NAMES[emotion] ?? emotion;

/** @type {(emotion: string) => HTMLElement} */
export const chip = (emotion) =>
  element("span", { class: "chip", "data-emotion": actionName(emotion) }, emotion);

/** @type {(catalogue: import("./api.js").Catalogue, emotion: string) => HTMLElement} */
export function portrait({ rig, actions }, emotion) {
  const face = new Face();
  const action = actions.find(({ name }) => name === actionName(emotion));
  if (action) face.pose = poseAt(action, rig.channels, PORTRAIT_SECONDS);
  return element("span", { class: "portrait", "data-emotion": actionName(emotion) }, face);
}
