// One row of the timeline: a part's slider, and its keyframes on their curve.

import { line } from "../character/curves.js";
import { element, icon, setAttributes, shape } from "../common/dom.js";
import { TIME_STEP } from "./draft.js";

const CURVE_STEPS = 120;

export class TrackRow {
  #draft;
  #part;
  #slider;
  #label;
  #number = element("span", { class: "number" });
  #toggle = element("button", { type: "button", class: "tool toggle" }, icon("keyframe"));
  #clear = element("button", { type: "button", class: "tool clear" }, icon("close"));
  #curve = shape("path", {});
  #keyframes = element("div");
  #lane = element(
    "div",
    { class: "lane" },
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, this.#curve),
    this.#keyframes,
  );

  /**
   * @param {import("./draft.js").Draft} draft
   * @param {import("./draft.js").Part} part
   */
  constructor(draft, part) {
    this.#draft = draft;
    this.#part = part;
    this.#label = part.name.replaceAll("_", " ");
    const id = `slider-${part.name}-${"moves" in part ? "channel" : "control"}`;
    this.#slider = element("input", {
      id,
      type: "range",
      min: part.min,
      max: part.max,
      step: "moves" in part ? 1 : 0.01,
    });
    setAttributes(this.#toggle, {
      "aria-label": `Keyframe of ${this.#label} at the playhead`,
      title: "Add or remove the keyframe at the playhead",
    });
    setAttributes(this.#clear, { "aria-label": `Reset ${this.#label}`, title: "Reset this row" });
    this.element = element(
      "div",
      { class: "track", "data-part": part.name },
      element("label", { for: id }, this.#label),
      this.#slider,
      this.#number,
      this.#toggle,
      this.#lane,
      this.#clear,
    );

    this.#slider.addEventListener("input", () => draft.setKeyframe(part, this.#slider.valueAsNumber));
    this.#toggle.addEventListener("click", () => {
      const index = draft.keyframeAtPlayhead(part);
      if (index < 0) draft.setKeyframe(part, draft.valueOf(part));
      else draft.removeKeyframe(part, index);
    });
    this.#clear.addEventListener("click", () => {
      this.#toggle.focus();
      draft.setTrack(part, []);
    });
    this.#lane.addEventListener(
      "click",
      (event) => event.target === this.#lane && draft.seek(this.#timeUnder(event)),
    );
    this.#lane.addEventListener(
      "dblclick",
      (event) => event.target === this.#lane && draft.setKeyframe(part, draft.valueOf(part)),
    );
  }

  /** @returns {void} */
  showTrack() {
    const [draft, part] = [this.#draft, this.#part];
    /** @type {(value: number) => number} */
    const depth = (value) => (100 * (part.max - value)) / (part.max - part.min);
    const shares = Array.from({ length: CURVE_STEPS + 1 }, (_, step) => step / CURVE_STEPS);
    this.#curve.setAttribute(
      "d",
      line(shares.map((share) => [100 * share, depth(draft.valueOf(part, share * draft.seconds))])),
    );
    this.element.classList.toggle("named", draft.names(part));
    this.#clear.disabled = !draft.names(part);

    // The handles are kept, so that one which is being dragged keeps the pointer and the focus.
    const track = draft.trackOf(part);
    const handles = this.#keyframes.children;
    while (handles.length > track.length) handles[track.length].remove();
    while (handles.length < track.length) this.#keyframes.append(this.#makeHandle(handles.length));
    for (const [index, [time, value]] of track.entries()) {
      const handle = /** @type {HTMLElement} */ (handles[index]);
      setAttributes(handle, {
        "aria-valuenow": time,
        "aria-valuemax": draft.seconds,
        "aria-valuetext": `${value} at ${time} seconds`,
        title: `${value} at ${time} s`,
      });
      Object.assign(handle.style, { left: `${(100 * time) / draft.seconds}%`, top: `${depth(value)}%` });
    }
  }

  /** @returns {void} */
  showPlayhead() {
    const current = this.#draft.keyframeAtPlayhead(this.#part);
    this.#number.textContent = this.#slider.value = String(this.#draft.valueOf(this.#part));
    this.#toggle.setAttribute("aria-pressed", String(current >= 0));
    for (const [index, handle] of [...this.#keyframes.children].entries())
      handle.classList.toggle("current", index === current);
  }

  /**
   * @param {MouseEvent} event
   * @returns {number}
   */
  #timeUnder(event) {
    const { left, width } = this.#lane.getBoundingClientRect();
    return this.#draft.timeAt((event.clientX - left) / width);
  }

  /**
   * @param {number} index
   * @returns {HTMLElement}
   */
  #makeHandle(index) {
    const [draft, part] = [this.#draft, this.#part];
    const handle = element("span", {
      class: "keyframe",
      role: "slider",
      tabindex: 0,
      "aria-valuemin": 0,
      "aria-label": `Keyframe ${index + 1} of ${this.#label}`,
      "aria-describedby": "editor-help",
    });
    /** @type {() => number} */
    const time = () => draft.trackOf(part)[index][0];

    let grabbedAt = 0;
    handle.addEventListener("pointerdown", (event) => {
      handle.setPointerCapture(event.pointerId);
      draft.seek(time());
      grabbedAt = this.#timeUnder(event) - time(); // so that a click beside its middle does not move it
    });
    handle.addEventListener("pointermove", (event) => {
      if (handle.hasPointerCapture(event.pointerId))
        draft.moveKeyframe(part, index, this.#timeUnder(event) - grabbedAt);
    });
    handle.addEventListener("keydown", (event) => {
      const step = event.shiftKey ? 10 * TIME_STEP : TIME_STEP;
      const wanted = { ArrowLeft: time() - step, ArrowRight: time() + step, Home: 0, End: draft.seconds }[
        event.key
      ];
      if (wanted !== undefined) {
        draft.moveKeyframe(part, index, wanted);
      } else if (event.key === "Enter") {
        draft.seek(time());
        this.#slider.focus();
      } else if (event.key === "Delete" || event.key === "Backspace") {
        this.#toggle.focus();
        draft.removeKeyframe(part, index);
      } else {
        return;
      }
      event.preventDefault();
    });
    return handle;
  }
}
