// The action editor: where a draft comes from, and where it goes.

import { request } from "../common/api.js";
import { byId, download } from "../common/dom.js";
import { attempt, onClick, showProblem } from "../common/forms.js";
import { recall, remember } from "../common/storage.js";
import { actionFile } from "./action-file.js";
import { Draft } from "./draft.js";
import { setUpPreview } from "./preview.js";
import { setUpSettings } from "./settings.js";
import { setUpTimeline } from "./timeline.js";

/** @typedef {import("../common/api.js").Action} Action */

const LARGEST_FILE = 1 << 20;

/**
 * The server reads the text as `mien say` would, and refuses what that would refuse.
 * @type {(text: string) => Promise<Action>}
 */
const parse = async (text) =>
  (await request("POST", "/v1/actions/preview", { action: text, seconds: 0.1 })).action;

/** @type {(file: File) => Promise<Action>} */
async function read(file) {
  if (file.size > LARGEST_FILE) throw new Error(`The file ${file.name} is too large for an action.`);
  return { ...(await parse(await file.text())), name: file.name.replace(/\.[^.]*$/, "") };
}

/** @type {(catalogue: import("../common/api.js").Catalogue) => void} */
export function setUpEditor({ rig, actions }) {
  const draft = new Draft(
    recall(
      "localStorage",
      "action",
      structuredClone(actions.find(({ name }) => name === "joy") ?? actions[0]),
    ),
  );
  setUpPreview(draft, rig);
  setUpTimeline(draft, rig);
  setUpSettings(draft);

  const undo = byId("editor-undo", HTMLButtonElement);
  undo.addEventListener("click", () => draft.undo());
  draft.addEventListener("change", () => {
    undo.setAttribute("aria-disabled", String(!draft.canUndo));
    if (!remember("localStorage", "action", draft.action))
      showProblem("This browser does not keep your work. Download it before you leave.");
  });

  const source = byId("editor-source", HTMLSelectElement);
  source.append(...actions.map(({ name }) => new Option(name)));
  source.addEventListener("change", () => draft.open(actions[source.selectedIndex - 1]));
  // An action that has been edited can be chosen again.
  draft.addEventListener("change", () => {
    source.selectedIndex =
      1 + actions.findIndex((action) => JSON.stringify(action) === JSON.stringify(draft.action));
  });

  const picker = byId("editor-file", HTMLInputElement);
  byId("editor-open", HTMLElement).addEventListener("click", () => picker.click());
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (file) await attempt(async () => draft.open(await read(file)));
    picker.value = "";
  });

  onClick("editor-download", async () => {
    if (!byId("editor-name", HTMLInputElement).reportValidity()) return;
    const [name, text] = [draft.action.name, actionFile(draft.action)];
    await parse(text).catch((error) => {
      if (error.status === 400) throw error; // a server that is away must not keep the user from their work
    });
    download(`${name}.toml`, "application/toml", text);
  });
}
