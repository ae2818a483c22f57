// What outlives a reload. A browser may refuse storage, and the page then works without it.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/**
 * @template T
 * @param {Area} area
 * @param {string} name
 * @param {T} fallback
 * @returns {T}
 */
export function recall(area, name, fallback) {
  try {
    return JSON.parse(window[area].getItem(`mien.${name}`) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/**
 * Returns whether the value was kept.
 * @type {(area: Area, name: string, value: unknown) => boolean}
 */
export function remember(area, name, value) {
  try {
    window[area].setItem(`mien.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
