// The fields for all of an action but its keyframes.

import { byId } from "../common/dom.js";
import { showProblem } from "../common/forms.js";

/** @typedef {import("../common/api.js").Action} Action */

/** @type {(draft: import("./draft.js").Draft) => void} */
export function setUpSettings(draft) {
  /**
   * Ties a field to a setting. A value that is not allowed is explained, and stays out of the action.
   * @type {(id: string, read: (action: Action) => unknown, write: (field: HTMLInputElement) => void) => void}
   */
  function bind(id, read, write) {
    const field = byId(`editor-${id}`, HTMLInputElement);
    /** @type {() => void} */
    const show = () => void (field.value = String(read(draft.action)));
    field.addEventListener("change", () => field.reportValidity() && write(field));
    draft.addEventListener("change", show);
    show();
  }

  /** @type {(id: string, read: (action: Action) => unknown, write: (action: Action, value: number) => void) => void} */
  const bindNumber = (id, read, write) =>
    bind(id, read, (field) => draft.edit((action) => write(action, field.valueAsNumber)));

  bind(
    "name",
    (action) => action.name,
    (field) => draft.edit((action) => (action.name = field.value.trim())),
  );
  bind(
    "seconds",
    () => draft.seconds,
    (field) => draft.resize(field.valueAsNumber),
  );
  bindNumber(
    "fade",
    (action) => action.fade,
    (action, value) => (action.fade = value),
  );
  bindNumber(
    "blinks",
    (action) => action.blinks_per_minute,
    (action, value) => (action.blinks_per_minute = value),
  );
  for (const name of ["rate", "pitch", "range", "volume"]) {
    bindNumber(
      name,
      (action) => action.voice[name],
      (action, value) => (action.voice[name] = value),
    );
  }

  /** @type {(text: string) => string[]} */
  const phrases = (text) =>
    text
      .split(/[,，、]/)
      .map((phrase) => phrase.trim())
      .filter(Boolean);
  bind(
    "cues",
    (action) => action.cues.words.join(", "),
    (field) => draft.edit((action) => (action.cues.words = phrases(field.value))),
  );

  // A loop with one end runs from the start, or to the end, of the timeline.
  for (const [end, id] of ["loop-start", "loop-end"].entries()) {
    bind(
      id,
      (action) => action.loop?.[end] ?? "",
      (field) => {
        /** @type {[number, number]} */
        const loop = [...(draft.action.loop ?? [0, draft.seconds])];
        loop[end] = field.valueAsNumber;
        const backward = loop[0] >= loop[1];
        showProblem(backward ? "The loop must end after it starts." : "");
        if (backward) field.value = String(draft.action.loop?.[end] ?? "");
        else draft.edit((action) => (action.loop = field.value ? loop : undefined));
      },
    );
  }
}
