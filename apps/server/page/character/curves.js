// The arithmetic of drawing: blends, and SVG paths through points.

/** @typedef {[number, number]} Point */
/** @typedef {Record<string, Record<string, string | number>>} Parts Attributes, by the id of a part of the artwork. */

/** @type {(value: number, lowest: number, highest: number) => number} */
export const clamp = (value, lowest, highest) => Math.min(highest, Math.max(lowest, value));

/** @type {(from: number, to: number, share: number) => number} */
export const mix = (from, to, share) => from + (to - from) * share;

/**
 * Rises smoothly from 0 at `start` to 1 at `end`. Keyframes are eased by the same curve.
 * @type {(value: number, start: number, end: number) => number}
 */
export function ramp(value, start, end) {
  const share = clamp((value - start) / (end - start), 0, 1);
  return share * share * (3 - 2 * share);
}

/**
 * The larger of two numbers, with the corner between them rounded off.
 * @type {(a: number, b: number, radius: number) => number}
 */
export const softMax = (a, b, radius) =>
  Math.max(a, b) + Math.max(radius - Math.abs(a - b), 0) ** 2 / (4 * radius);

const STEPS = 32;

/**
 * Points of a curve for u from -1 to 1, closer together at the ends, where an oval bends most.
 * @type {(curve: (u: number) => Point) => Point[]}
 */
export const trace = (curve) =>
  Array.from({ length: STEPS + 1 }, (_, step) => curve(-Math.cos((Math.PI * step) / STEPS)));

/** @type {(points: Point[]) => string} */
export const line = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/**
 * The area between two curves that run the same way.
 * @type {(upper: Point[], lower: Point[]) => string}
 */
export const between = (upper, lower) => `${line([...upper, ...[...lower].reverse()])}Z`;

/**
 * A brush stroke along points. `width` is given how far along the stroke is, from 0 to 1.
 * @type {(points: Point[], width: (along: number) => number) => string}
 */
export function brush(points, width) {
  const last = points.length - 1;
  /** @type {(side: number) => Point[]} */
  const edge = (side) =>
    points.map(([x, y], index) => {
      const [before, after] = [points[Math.max(index - 1, 0)], points[Math.min(index + 1, last)]];
      const angle = Math.atan2(after[1] - before[1], after[0] - before[0]);
      const reach = (side * width(index / last)) / 2;
      return [x - reach * Math.sin(angle), y + reach * Math.cos(angle)];
    });
  return between(edge(1), edge(-1));
}

/**
 * The width of a brush stroke that is pointed at both ends.
 * @type {(widest: number) => (along: number) => number}
 */
export const tapered = (widest) => (along) => widest * Math.sin(Math.PI * along);
