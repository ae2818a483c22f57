// The page at /face. It may be on air, so it shows no message but one that the user must act on.

import { Face } from "./character/face.js";
import { byId } from "./common/dom.js";
import { stayConnected } from "./live/connection.js";
import { Player } from "./live/player.js";

const face = byId("face", Face);
const notice = byId("notice", HTMLElement);
const options = new URLSearchParams(location.search);

document.documentElement.style.backgroundColor = options.get("background") ?? "";
addEventListener("hashchange", () => location.reload()); // a key was added to the address

const player = new Player(
  (pose) => (face.pose = pose),
  () => {},
  { on: true, off: false }[options.get("sound") ?? ""] ?? null,
);

stayConnected(
  (message) => {
    if (message.type === "hello") notice.hidden = true;
    player.receive(message);
  },
  (why) => {
    player.sleep();
    notice.hidden = why.status !== 401;
  },
);
