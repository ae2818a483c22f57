// Shows the draft on the large face: its pose at the playhead, or the frames that the server renders from its file.

import { latestOnly } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onClick } from "../common/forms.js";
import { poseAt } from "../common/keyframes.js";
import { holdPose } from "../live/stage.js";
import { actionFile } from "./action-file.js";

/** @typedef {{fps: number, channels: string[], frames: number[][]}} Rendering */

const LONGEST_SECONDS = 60;

/** @type {(draft: import("./draft.js").Draft, rig: import("../common/api.js").Rig) => void} */
export function setUpPreview(draft, rig) {
  const panel = byId("editor", HTMLElement);
  const button = byId("editor-play", HTMLButtonElement);
  const render = latestOnly("/v1/actions/preview");
  let animation = 0;
  let advancing = false;

  /** @type {() => void} */
  function stop() {
    if (advancing) return;
    render();
    cancelAnimationFrame(animation);
    animation = 0;
    button.setAttribute("aria-pressed", "false");
    holdPose(panel.hidden ? null : poseAt(draft.action, rig.channels, draft.time));
  }

  /** @type {(rendering: Rendering) => void} */
  function play({ fps, channels, frames }) {
    const [start, timeBefore] = [performance.now(), draft.time];
    const [loopStart, loopEnd] = draft.action.loop ?? [0, Infinity];
    /** @type {() => void} */
    function advance() {
      const time = (performance.now() - start) / 1000;
      const values = frames[Math.floor(time * fps)];
      if (!values) return draft.seek(timeBefore);
      holdPose(Object.fromEntries(channels.map((name, index) => [name, values[index]])));
      advancing = true;
      const looped = time > loopEnd ? loopStart + ((time - loopStart) % (loopEnd - loopStart)) : time;
      draft.seek(draft.timeAt(looped / draft.seconds));
      advancing = false;
      animation = requestAnimationFrame(advance);
    }
    button.setAttribute("aria-pressed", "true");
    advance();
  }

  /** @type {() => {action: string, seconds: number}} */
  const asked = () => ({
    action: actionFile(draft.action),
    seconds: Math.min(draft.seconds, LONGEST_SECONDS),
  });

  onClick("editor-play", async () => {
    if (animation) return draft.seek(draft.time);
    const rendering = await render(asked());
    if (rendering) play(rendering);
  });
  onClick("editor-perform", () => {
    stop();
    return render({
      ...asked(),
      perform: true,
      interrupt: true,
      text: byId("editor-text", HTMLInputElement).value.trim() || undefined,
    });
  });
  for (const type of ["change", "seek"]) draft.addEventListener(type, stop);
  for (const type of ["show", "hide"]) panel.addEventListener(type, stop);
}
