// The conversation. The tab keeps its turns, so it goes on after a reload and after the server has forgotten it.

import { Refusal, request } from "../common/api.js";
import { byId, download, element } from "../common/dom.js";
import { chip } from "../common/emotions.js";
import { offerExamples, onClick, onSend } from "../common/forms.js";
import { recall, remember } from "../common/storage.js";
import { drawMood } from "./mood.js";

/**
 * @typedef {{speaker: "user" | "character", text: string, emotion?: string, language?: string, valence?: number}} Turn
 * @typedef {{id: string, turns: Turn[]}} Chat
 */

const TURNS_KEPT = 200;
const TURNS_RESTORED = 32; // all that a conversation remembers

const box = byId("chat-text", HTMLTextAreaElement);
const log = byId("chat-log", HTMLElement);
const emotionChoice = byId("chat-emotion", HTMLSelectElement);

/** @type {Chat} */
let chat = recall("sessionStorage", "chat", { id: "", turns: [] });
let characterName = "";

/** @type {(turn: Turn) => (Node | string)[]} */
function tag({ speaker, emotion }) {
  return emotion ? [speaker === "user" ? "Heard as " : `${characterName} chose `, chip(emotion)] : [];
}

/** @type {(turn: Turn) => HTMLElement} */
const bubble = (turn) =>
  element(
    "div",
    { class: `turn ${turn.speaker}` },
    element("p", { class: "bubble", lang: turn.language ?? "", dir: "auto" }, turn.text),
    element("p", { class: "tag" }, ...tag(turn)),
  );

/** @type {() => void} */
function showChanges() {
  byId("chat", HTMLElement).classList.toggle("begun", log.childElementCount > 0);
  drawMood(byId("mood", SVGSVGElement), chat.turns);
  log.scrollTop = log.scrollHeight;
  remember("sessionStorage", "chat", chat);
}

/** @type {(turns: Turn[]) => object} */
const asFile = (turns) => ({
  format: "mien-conversation",
  version: 1,
  turns: turns.map(({ valence: _, ...turn }) => turn),
});

/**
 * The server's answer to a turn.
 * @type {(current: Chat, text: string) => Promise<any>}
 */
async function takeTurn(current, text) {
  const turn = { text, emotion: emotionChoice.value || undefined, perform: true, interrupt: true };
  /** @type {() => Promise<any>} */
  const post = () => request("POST", `/v1/conversations/${current.id}/turns`, turn);
  try {
    if (current.id) return await post();
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  }
  current.id = (await request("POST", "/v1/conversations", asFile(current.turns.slice(-TURNS_RESTORED)))).id;
  return post();
}

/** @type {(text: string) => Promise<void>} */
async function send(text) {
  const current = chat;
  const asked = log.appendChild(bubble({ speaker: "user", text }));
  asked.classList.add("waiting");
  box.value = "";
  showChanges();
  try {
    const reply = await takeTurn(current, text);
    if (current !== chat) return;
    const { language } = reply;
    /** @type {Turn[]} */
    const [question, answer] = [
      { speaker: "user", text, emotion: reply.heard, language, valence: reply.heard_affect?.valence },
      {
        speaker: "character",
        text: reply.text,
        emotion: reply.emotion,
        language,
        valence: reply.affect?.valence,
      },
    ];
    chat.turns = [...chat.turns, question, answer].slice(-TURNS_KEPT);
    asked.classList.remove("waiting");
    asked.lastElementChild?.append(...tag(question));
    log.append(bubble(answer));
  } catch (error) {
    asked.remove();
    box.value = [text, box.value].join("\n").trim();
    throw error;
  } finally {
    showChanges();
  }
}

/** @type {() => Promise<void>} */
async function startAgain() {
  const { id } = chat;
  chat = { id: "", turns: [] };
  log.replaceChildren();
  showChanges();
  box.focus();
  // If this fails, the server forgets the conversation when it has been idle.
  if (id) await request("DELETE", `/v1/conversations/${id}`).catch(() => {});
}

/** @type {(catalogue: import("../common/api.js").Catalogue) => void} */
export function setUpChat({ info }) {
  characterName = info.character.en;
  byId("chat-name", HTMLElement).textContent = characterName;
  byId("mood-name", HTMLElement).textContent = characterName;
  emotionChoice.append(...info.emotions.map((emotion) => new Option(emotion)));
  log.append(...chat.turns.map(bubble));
  byId("chat", HTMLElement).addEventListener("show", showChanges);
  onSend(box, send);
  offerExamples("chat-examples", box);
  onClick("chat-reset", startAgain);
  onClick("chat-save", async () =>
    download("conversation.json", "application/json", JSON.stringify(asFile(chat.turns), null, 1)),
  );
}
