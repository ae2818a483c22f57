// One post, answered in every emotion.

import { request, say } from "../common/api.js";
import { byId, element, icon } from "../common/dom.js";
import { chip, portrait } from "../common/emotions.js";
import { attempt, offerExamples, onSend } from "../common/forms.js";

/** @type {(catalogue: import("../common/api.js").Catalogue) => void} */
export function setUpEveryEmotion(catalogue) {
  const box = byId("every-text", HTMLTextAreaElement);

  /** @type {(reply: import("../common/api.js").Reply) => HTMLElement} */
  function card({ text, emotion, language }) {
    const words = element(
      "span",
      { class: "words" },
      chip(emotion),
      element("span", { lang: language, dir: "auto" }, text),
    );
    const button = element(
      "button",
      { class: "answer", title: "Perform this reply" },
      portrait(catalogue, emotion),
      words,
      icon("play"),
    );
    button.addEventListener("click", () => attempt(() => say({ text, emotion })));
    return element("li", {}, button);
  }

  onSend(box, async (text) => {
    const { replies } = await request("POST", "/v1/reply", { text, every_emotion: true });
    byId("every-replies", HTMLElement).replaceChildren(...replies.map(card));
    byId("every-heard", HTMLElement).replaceChildren(
      "Heard as ",
      chip(replies[0].heard),
      " · Choose a reply to see it performed.",
    );
  });
  offerExamples("every-examples", box);
}
