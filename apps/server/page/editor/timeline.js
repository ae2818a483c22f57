// The playhead, and under it a row for each channel or for each control.

import { byId, element } from "../common/dom.js";
import { TIME_STEP } from "./draft.js";
import { TrackRow } from "./track-row.js";

const MOST_TICKS = 8;

/** @type {(draft: import("./draft.js").Draft, rig: import("../common/api.js").Rig) => void} */
export function setUpTimeline(draft, rig) {
  const timeline = byId("timeline", HTMLElement);
  const playhead = byId("playhead", HTMLInputElement);
  const useControls = byId("editor-controls", HTMLInputElement);
  /** @type {TrackRow[]} */
  let rows = [];

  /** @type {() => void} */
  function showPlayhead() {
    playhead.value = String(draft.time);
    byId("playhead-time", HTMLElement).textContent = `${draft.time.toFixed(2)} s`;
    timeline.style.setProperty("--playhead", String(draft.time / draft.seconds));
    for (const row of rows) row.showPlayhead();
  }

  /** @type {(second: number) => HTMLElement} */
  function tick(second) {
    const label = element("span", {}, String(second));
    label.style.left = `${(100 * second) / draft.seconds}%`;
    return label;
  }

  /** @type {() => void} */
  function showTracks() {
    const gap = Math.ceil(draft.seconds / MOST_TICKS);
    byId("ticks", HTMLElement).replaceChildren(
      ...Array.from({ length: 1 + draft.seconds / gap }, (_, index) => tick(index * gap)),
    );
    playhead.max = String(draft.seconds);
    const [loopStart, loopEnd] = draft.action.loop ?? [0, 0];
    timeline.style.setProperty("--loop-start", `${(100 * loopStart) / draft.seconds}%`);
    timeline.style.setProperty("--loop-end", `${(100 * loopEnd) / draft.seconds}%`);
    for (const row of rows) row.showTrack();
    showPlayhead();
  }

  /** @type {() => void} */
  function makeRows() {
    rows = (useControls.checked ? rig.controls : rig.channels).map((part) => new TrackRow(draft, part));
    byId("tracks", HTMLElement).replaceChildren(...rows.map((row) => row.element));
    showTracks();
  }

  playhead.step = String(TIME_STEP);
  playhead.addEventListener("input", () => draft.seek(playhead.valueAsNumber));
  byId("editor-parts", HTMLElement).addEventListener("change", makeRows);
  draft.addEventListener("change", showTracks);
  draft.addEventListener("seek", showPlayhead);
  makeRows();
}
