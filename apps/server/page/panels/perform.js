// Performing any text, in its own emotions or in a chosen one.

import { say } from "../common/api.js";
import { byId, element } from "../common/dom.js";
import { portrait } from "../common/emotions.js";
import { onSend } from "../common/forms.js";

/** @type {(catalogue: import("../common/api.js").Catalogue) => void} */
export function setUpPerform(catalogue) {
  const choices = byId("perform-emotions", HTMLElement);
  const automatic = byId("perform-automatic", HTMLInputElement);
  const intensity = byId("perform-intensity", HTMLInputElement);

  /** @type {(action: {name: string}) => HTMLElement} */
  const choice = ({ name }) =>
    element(
      "label",
      { class: "choice" },
      element("input", { type: "radio", name: "emotion", value: name }),
      portrait(catalogue, name),
      name,
    );
  byId("perform", HTMLElement).addEventListener(
    "show",
    () => choices.append(...catalogue.actions.map(choice)),
    { once: true },
  );
  choices.addEventListener("change", () => (intensity.disabled = automatic.checked));

  onSend(byId("perform-text", HTMLTextAreaElement), (text) => {
    const emotion = String(new FormData(byId("perform-form", HTMLFormElement)).get("emotion"));
    return say(automatic.checked ? { text } : { text, emotion, intensity: intensity.valueAsNumber });
  });
}
