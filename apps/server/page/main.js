// The page at /.

import { getKey, loadCatalogue, setKey } from "./common/api.js";
import { byId } from "./common/dom.js";
import { attempt } from "./common/forms.js";
import { setUpTabs } from "./common/tabs.js";
import { setUpEditor } from "./editor/editor.js";
import { stayConnected } from "./live/connection.js";
import { player } from "./live/stage.js";
import { setUpChat } from "./panels/chat.js";
import { setUpEveryEmotion } from "./panels/every-emotion.js";
import { setUpPerform } from "./panels/perform.js";
import { setUpScores } from "./panels/scores.js";

const status = byId("status", HTMLElement);
const panels = byId("panels", HTMLElement);

/** @type {(state: "live" | "lost", text: string) => void} */
function showStatus(state, text) {
  status.dataset.state = state;
  if (status.textContent !== text) status.textContent = text; // a screen reader would repeat it at every try
}

/** @type {() => Promise<void>} */
async function askForKey() {
  const dialog = byId("key-dialog", HTMLDialogElement);
  const box = byId("key", HTMLInputElement);
  byId("key-refused", HTMLElement).hidden = !getKey();
  dialog.showModal();
  box.select();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  setKey(box.value);
}

/** @type {() => Promise<void>} */
async function setUpPanels() {
  const catalogue = await loadCatalogue();
  if (!panels.hasAttribute("inert")) return; // an earlier connection got there first
  for (const setUp of [setUpChat, setUpPerform, setUpScores, setUpEveryEmotion, setUpEditor])
    setUp(catalogue);
  setUpTabs(byId("tabs", HTMLElement));
  panels.removeAttribute("inert");
}

/** @type {() => void} */
function onConnected() {
  showStatus("live", "Connected");
  byId("face-only", HTMLAnchorElement).hash = getKey() && `key=${encodeURIComponent(getKey())}`;
  if (panels.hasAttribute("inert")) attempt(setUpPanels);
}

// The key has been read, and is not left where a screenshot or a bookmark would take it along.
history.replaceState(null, "", location.pathname);

stayConnected(
  (message) => {
    if (message.type === "hello") onConnected();
    player.receive(message);
  },
  async (why) => {
    player.sleep();
    showStatus("lost", why.status === 0 ? "No connection. Trying again…" : why.message);
    if (why.status === 401) await askForKey();
  },
);
