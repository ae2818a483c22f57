// Performing any text, in its own emotions or in a chosen one.

import { say } from "../common/api.js";
import { byId, element } from "../common/dom.js";
import { portrait } from "../common/emotions.js";
import { attempt, onSend } from "../common/forms.js";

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

  /** @type {(text: string) => Promise<void>} */
  async function perform(text) {
    const emotion = String(new FormData(byId("perform-form", HTMLFormElement)).get("emotion"));
    const manner = automatic.checked ? {} : { emotion, intensity: intensity.valueAsNumber };
    const { sentences, cancelled } = await say({ text, ...manner, wait: true });
    if (sentences.length === 0 && !cancelled)
      throw new Error("The voice found no English or Chinese words to speak in that text.");
  }
  // The form does not wait for the end, so that another text can interrupt this one.
  onSend(byId("perform-text", HTMLTextAreaElement), async (text) => void attempt(() => perform(text)));
}
