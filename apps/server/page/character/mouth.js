// The lips, teeth and tongue. Along them, u runs from -1 to 1.

import { between, brush, line, mix, ramp, tapered, trace } from "./curves.js";

/** @typedef {import("./curves.js").Parts} Parts */
/** @typedef {import("./curves.js").Point} Point */

/** @type {(face: import("./expression.js").Expression) => Parts} */
export function drawMouth(face) {
  const smile = face.smile * (1 - face.worry) * (1 - face.startle) + 0.25 * face.eagerness;
  const frown =
    0.85 * face.sorrow + 0.8 * face.glare + 0.6 * face.sneer + 0.3 * face.worry + 0.45 * face.terror;
  const bared = Math.max(face.glare, face.terror, face.sneer);
  const parted = ramp(face.jaw, 0, 0.12);
  const pursed = ramp(face.round, -0.1, 0.8) * (1 - 0.4 * smile);

  const halfWidth = mix(
    22 + 17 * smile + 9 * bared + 10 * face.terror + 7 * face.worry + 8 * face.jaw,
    13 + 9 * face.jaw,
    pursed,
  );
  const gap =
    (44 + 12 * pursed + 14 * face.startle) * face.jaw ** 0.8 +
    parted *
      (1 - 0.8 * face.jaw) *
      (21 * smile * smile + 17 * face.terror + 14 * face.sneer + 6 * face.glare);
  const bend = (5 + 8 * smile - 20 * frown - 4 * face.drowsiness) * (1 - 0.75 * pursed);
  const curl = face.sneer * (face.turn < 0 ? 1 : -1);
  const quiver = 2.4 * face.worry * (1 - 0.6 * face.terror) * (1 - pursed) * (1 - ramp(face.jaw, 0.2, 0.6));
  // A smile opens downward from a level upper lip, and a grimace upward from a level lower one.
  const upperShare = mix(0.36 - 0.34 * Math.min(smile, 1) + 0.14 * frown, 0.42, pursed);
  const fullness = mix(0.5 - 0.03 * smile - 0.17 * bared, 0.5, pursed);

  /** @type {(share: number, shift?: number) => Point[]} */
  const edge = (share, shift = 0) =>
    trace((u) => {
      const seam = bend * (0.55 - u * u) + quiver * Math.cos(9 * u) - 6 * curl * u;
      return [halfWidth * u, seam + share * gap * (1 + 0.6 * curl * u) * (1 - u * u) ** fullness + shift];
    });
  const [upper, lower] = [edge(-upperShare), edge(1 - upperShare)];
  const bottom = lower[lower.length >> 1][1];

  /** @type {(corner: Point) => string} */
  const dimple = ([x, y]) => {
    const side = Math.sign(x);
    return `${line([[x - 2 * side, y - 4]])}q${5 * side} 1 ${6 * side} 6`;
  };
  return {
    mouth: {
      transform: `translate(${6 * face.turn + 5 * curl} ${89 - 3 * smile + 5 * frown + (7 - 4 * smile) * face.jaw})`,
    },
    lips: { d: between(upper, lower) },
    "upper-teeth": {
      d: between(
        edge(-upperShare, -4),
        edge(-0.75 * upperShare, Math.min(0.3 * gap, 7 + 2 * bared) - 7 * pursed - 4 * face.drowsiness),
      ),
    },
    "lower-teeth": {
      d: between(
        edge(1 - upperShare, -Math.min(0.25 * gap, 8) * bared * (1 - pursed)),
        edge(1 - upperShare, 4),
      ),
    },
    tongue: { cx: 2, cy: bottom, rx: 0.62 * halfWidth, ry: 0.42 * gap },
    "lower-lip": { d: brush(edge(1 - upperShare, 7).slice(11, 22), tapered(5)) },
    dimples: {
      d: dimple(upper[0]) + dimple(upper[upper.length - 1]),
      opacity: ramp(smile, 0.3, 0.6) * (1 - pursed),
    },
  };
}
