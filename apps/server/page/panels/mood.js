// The timeline of a conversation's mood: each turn's valence, with a line for each speaker.

import { shape } from "../common/dom.js";
import { actionName } from "../common/emotions.js";

const FEWEST_SLOTS = 6;
const MOST_SLOTS = 40;

/** @type {(chart: SVGSVGElement, allTurns: import("./chat.js").Turn[]) => void} */
export function drawMood(chart, allTurns) {
  const turns = allTurns.slice(-MOST_SLOTS);
  const slots = Math.max(turns.length, FEWEST_SLOTS);
  const points = turns.map(({ speaker, text, emotion = "", valence = 0 }, index) => ({
    speaker,
    text,
    emotion,
    x: `${(100 * (index + 0.5)) / slots}%`,
    y: `${50 - 42 * valence}%`,
  }));
  // The speakers take turns, so each one's last point is two back.
  const lines = points
    .slice(2)
    .map(({ speaker, x, y }, index) =>
      shape("line", { class: speaker, x1: points[index].x, y1: points[index].y, x2: x, y2: y }),
    );
  const dots = points.map(({ speaker, text, emotion, x, y }) =>
    shape(
      "circle",
      { class: speaker, cx: x, cy: y, r: 5, "data-emotion": actionName(emotion) },
      shape("title", {}, `${emotion}: ${text}`),
    ),
  );
  chart.replaceChildren(
    shape("line", { class: "level", x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
    ...lines,
    ...dots,
  );
  chart.setAttribute(
    "aria-label",
    `The mood, turn by turn: ${points.map(({ emotion }) => emotion).join(", ")}`,
  );
}
