// Requests to the server, and the parts of openapi.json that the page reads.

import { recall, remember } from "./storage.js";

/**
 * @typedef {{character: {en: string}, emotions: string[], label_sets: Record<string, string[]>}} Info
 * @typedef {{name: string, min: number, max: number}} Range
 * @typedef {Range & {rest: number, moves: Record<string, number>}} Channel
 * @typedef {{channels: Channel[], controls: Range[]}} Rig
 * @typedef {[seconds: number, value: number][]} Track
 * @typedef {object} Action
 * @property {string} name
 * @property {number} fade
 * @property {[number, number]} [loop]
 * @property {number} blinks_per_minute
 * @property {Record<string, number | string>} voice
 * @property {{words: string[], except: string[]}} cues
 * @property {Record<string, Track>} controls
 * @property {Record<string, Track>} channels
 * @typedef {{info: Info, rig: Rig, actions: Action[]}} Catalogue
 * @typedef {{text: string, emotion: string, heard: string, language: string, writer: string}} Reply
 */

export class Refusal extends Error {
  /**
   * @param {number} status 0 when there was no answer
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// A plus sign in a key is a plus sign, and not a space as in a form.
const keyInAddress = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
let key = recall("sessionStorage", "key", "");
if (keyInAddress) setKey(keyInAddress);

/** @type {() => string} */
export const getKey = () => key;

/**
 * @param {string} given
 * @returns {void}
 */
export function setKey(given) {
  key = given.trim();
  remember("sessionStorage", "key", key);
}

/**
 * The key's UTF-8 bytes, one to a character, as headers and btoa() want them.
 * @type {() => string}
 */
export const keyBytes = () => String.fromCharCode(...new TextEncoder().encode(key));

/**
 * The server's answer. Throws a Refusal with a message for the user.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function request(method, path, body, signal) {
  const headers = new Headers(body && { "Content-Type": "application/json" });
  if (key) headers.set("Authorization", `Bearer ${keyBytes()}`);
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal }).catch(
    () => {
      throw new Refusal(0, "The server cannot be reached.");
    },
  );
  const answer = await response.json().catch(() => null);
  if (response.ok && (answer || response.status === 204)) return answer;
  throw new Refusal(
    response.status,
    answer?.error?.message ?? `The server's answer (${response.status}) could not be read.`,
  );
}

/** @type {() => Promise<Catalogue>} */
export async function loadCatalogue() {
  const [info, rig, { actions }] = await Promise.all(
    ["/v1/info", "/v1/rig", "/v1/actions"].map((path) => request("GET", path)),
  );
  return { info, rig, actions };
}

/**
 * Performs a text now, in place of whatever is being performed.
 * @type {(options: {text: string, emotion?: string, intensity?: number, wait?: boolean}) => Promise<any>}
 */
export const say = (options) => request("POST", "/v1/say", { ...options, interrupt: true });

/**
 * Makes a function that posts to `path` and gives up its earlier request. An answer that was overtaken comes
 * back as null, and so does its failure. Calling it without a body only gives up.
 * @type {(path: string) => (body?: object) => Promise<any>}
 */
export function latestOnly(path) {
  let newest = new AbortController();
  return async (body) => {
    newest.abort();
    const { signal } = (newest = new AbortController());
    try {
      const answer = body && (await request("POST", path, body, signal));
      return signal.aborted ? null : answer;
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  };
}
