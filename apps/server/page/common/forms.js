// Running what the user asks for, and showing what goes wrong.

import { byId } from "./dom.js";

const problem = byId("problem", HTMLElement);
const problemText = byId("problem-text", HTMLElement);

/**
 * An empty message hides the notice.
 * @type {(message: string) => void}
 */
export function showProblem(message) {
  problemText.textContent = message.charAt(0).toUpperCase() + message.slice(1);
  problem.classList.toggle("shown", message !== "");
}

byId("dismiss", HTMLElement).addEventListener("click", () => showProblem(""));

/** @type {(work: () => Promise<unknown>) => Promise<void>} */
export async function attempt(work) {
  showProblem("");
  try {
    await work();
  } catch (error) {
    showProblem(error instanceof Error ? error.message : String(error));
  }
}

/** @type {(id: string, work: () => Promise<unknown>) => void} */
export const onClick = (id, work) => byId(id, HTMLElement).addEventListener("click", () => attempt(work));

// Safari ends a composition before it sends the Enter that ended it, and marks that key only by this code.
const COMPOSING = 229;

/**
 * Runs `work` with a box's text when its form is sent, one at a time. Enter sends, and Shift+Enter starts a line.
 * @type {(box: HTMLTextAreaElement, work: (text: string) => Promise<unknown>) => void}
 */
export function onSend(box, work) {
  const form = /** @type {HTMLFormElement} */ (box.form);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === COMPOSING) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = box.value.trim();
    if (!text) box.focus();
    if (!text || form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    await attempt(() => work(text));
    form.removeAttribute("aria-busy");
  });
}

/**
 * Makes the buttons in a list of examples type their text into a box, and send it if it has a form.
 * @type {(id: string, box: HTMLTextAreaElement) => void}
 */
export function offerExamples(id, box) {
  for (const button of byId(id, HTMLElement).querySelectorAll("button")) {
    button.addEventListener("click", () => {
      box.value = button.textContent ?? "";
      box.dispatchEvent(new Event("input"));
      box.form?.requestSubmit();
      if (matchMedia("(pointer: fine)").matches) box.focus(); // a phone's keyboard would cover the answer
    });
  }
}
