// The WebSocket of docs/serving.md, kept open for as long as the page is.

import { Refusal, keyBytes, request } from "../common/api.js";

/**
 * @typedef {{type: "hello", sample_rate: number, fps: number, channels: {name: string}[], speaker: boolean}} Hello
 * @typedef {{type: "frame", number: number, values: number[], action: string, audio?: string}} Frame
 * @typedef {{type: "sentence", spoken: string, action: string, language: string}} Sentence
 * @typedef {Sentence | {type: "start"} | {type: "end", error?: string}} Cue
 * @typedef {Hello | Frame | Cue | {type: "cut"}} Message
 */

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
// Frames never stop, so this long without one means that the network dropped the socket without closing it.
const QUIET_SECONDS = 6;

/**
 * Passes on messages until the socket is lost, and returns whether any came.
 * @type {(onMessage: (message: Message) => void) => Promise<boolean>}
 */
function listen(onMessage) {
  const encodedKey = btoa(keyBytes()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const socket = new WebSocket(
    `${location.origin.replace("http", "ws")}/v1/live`,
    encodedKey ? ["mien", `mien.key.${encodedKey}`] : ["mien"],
  );
  return new Promise((resolve) => {
    let heard = false;
    let quietSeconds = 0;
    const watchdog = setInterval(() => ++quietSeconds > QUIET_SECONDS && finish(), 1000);
    /** @type {() => void} */
    function finish() {
      clearInterval(watchdog);
      socket.close();
      resolve(heard);
    }
    socket.addEventListener("close", finish);
    socket.addEventListener("message", ({ data }) => {
      heard = true;
      quietSeconds = 0;
      onMessage(JSON.parse(data));
    });
  });
}

/**
 * Never returns. Each try waits for `onLost`, which may ask the user for a key.
 * @type {(onMessage: (message: Message) => void, onLost: (why: Refusal) => Promise<void> | void) => Promise<never>}
 */
export async function stayConnected(onMessage, onLost) {
  for (let pause = FIRST_RETRY_MS; ; pause = Math.min(2 * pause, LAST_RETRY_MS)) {
    let why = new Refusal(0, "The connection was lost.");
    try {
      // A browser does not say why a WebSocket was refused, so a request goes first.
      await request("GET", "/v1/info");
      if (await listen(onMessage)) pause = FIRST_RETRY_MS;
    } catch (error) {
      if (error instanceof Refusal) why = error;
    }
    await onLost(why);
    await new Promise((resolve) => setTimeout(resolve, why.status === 401 ? FIRST_RETRY_MS : pause));
  }
}
