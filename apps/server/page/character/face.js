// <mien-face>: the character, as a function of a pose.

import { REST, readExpression } from "./expression.js";
import { drawEyes } from "./eyes.js";
import { drawFigure } from "./figure.js";
import { drawMouth } from "./mouth.js";

/** @typedef {import("./expression.js").Pose} Pose */

const source = await fetch(new URL("artwork.svg", import.meta.url));
const artwork = new DOMParser().parseFromString(await source.text(), "image/svg+xml").documentElement;

export class Face extends HTMLElement {
  /** @type {Pose} */
  #pose = REST;
  // A shadow tree keeps the ids of one face's gradients and clips apart from another's.
  #drawing = this.attachShadow({ mode: "open" });

  constructor() {
    super();
    this.#drawing.append(document.importNode(artwork, true));
    this.#draw();
  }

  /** @returns {Pose} */
  get pose() {
    return this.#pose;
  }

  /** @param {Pose} pose A channel that is left out is at rest. */
  set pose(pose) {
    const next = { ...REST, ...pose };
    if (Object.keys(REST).every((channel) => next[channel] === this.#pose[channel])) return;
    this.#pose = next;
    this.#draw();
  }

  /** @returns {void} */
  #draw() {
    const expression = readExpression(this.#pose);
    const parts = { ...drawFigure(expression), ...drawEyes(expression), ...drawMouth(expression) };
    for (const [id, attributes] of Object.entries(parts)) {
      const part = /** @type {Element} */ (this.#drawing.getElementById(id));
      for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, String(value));
    }
  }
}

customElements.define("mien-face", Face);
