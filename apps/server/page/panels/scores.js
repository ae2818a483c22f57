// The classifier's scores for what is being typed, and the words that drove them.

import { latestOnly } from "../common/api.js";
import { byId, element } from "../common/dom.js";
import { actionName, chip } from "../common/emotions.js";
import { attempt, offerExamples } from "../common/forms.js";

/**
 * @typedef {{word: string, weight: number, start: number, end: number}} DrivingWord
 * @typedef {{text: string, label: string, scores: Record<string, number>, words?: DrivingWord[], language: string, supported: boolean}} Classification
 */

const PAUSE_MS = 60;
const MOST_BARS = 11;

const box = byId("scores-text", HTMLTextAreaElement);
const labelSet = byId("scores-labels", HTMLSelectElement);
const result = byId("scores-result", HTMLElement);
const classify = latestOnly("/v1/classify");

/** @type {(text: string, words: DrivingWord[]) => (Node | string)[]} */
function marked(text, words) {
  const characters = [...text]; // the server counts code points
  const pieces = [];
  let done = 0;
  for (const { start, end, weight } of [...words].sort((a, b) => a.start - b.start)) {
    const mark = element(
      "mark",
      { title: `Without this word the score falls by ${weight.toFixed(2)}` },
      characters.slice(start, end).join(""),
    );
    mark.style.setProperty("--weight", String(weight / words[0].weight));
    pieces.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  return [...pieces, characters.slice(done).join("")];
}

/** @type {(entry: [string, number]) => HTMLElement} */
function bar([label, score]) {
  const row = element(
    "li",
    { "data-emotion": actionName(label) },
    element("span", {}, label),
    element("span", { class: "bar" }),
    element("span", { class: "number" }, score.toFixed(2)),
  );
  row.style.setProperty("--score", String(score));
  return row;
}

/** @type {(classification: Classification) => void} */
function show({ text, label, scores, words = [], language, supported }) {
  const reason = words.length ? `driven most by “${words[0].word}”` : "with no word that stands out";
  byId("scores-verdict", HTMLElement).replaceChildren(
    ...(supported ? [chip(label), ` ${reason}`] : ["The classifier does not know this language."]),
  );
  const quote = byId("scores-words", HTMLElement);
  quote.replaceChildren(...marked(text, words));
  quote.lang = language;
  quote.dataset.emotion = actionName(label);
  const ranking = Object.entries(scores).sort((a, b) => b[1] - a[1]);
  byId("scores-bars", HTMLElement).replaceChildren(...ranking.slice(0, MOST_BARS).map(bar));
}

/** @type {() => Promise<void>} */
async function update() {
  const text = box.value;
  try {
    const answer = await classify(
      text.trim() ? { text, labels: labelSet.value || undefined, words: true } : undefined,
    );
    if (answer) show(answer);
    if (answer || !text.trim()) result.hidden = !answer;
  } catch (error) {
    result.hidden = true; // it is of another text
    throw error;
  }
}

/** @type {(catalogue: import("../common/api.js").Catalogue) => void} */
export function setUpScores({ info }) {
  const sets = Object.entries(info.label_sets);
  labelSet.append(...sets.map(([name, labels]) => new Option(`${name} (${labels.length})`, name)));
  let timer = 0;
  for (const control of [box, labelSet]) {
    control.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => attempt(update), PAUSE_MS);
    });
  }
  offerExamples("scores-examples", box);
}
