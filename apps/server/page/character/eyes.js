// The eyes and brows. Along each, u runs from -1 at the nose to 1 at the temple.

import { between, brush, clamp, line, mix, ramp, softMax, tapered, trace } from "./curves.js";

/** @typedef {import("./curves.js").Parts} Parts */
/** @typedef {import("./curves.js").Point} Point */
/** @typedef {import("./expression.js").Expression} Expression */

/**
 * The heights of the upper and lower lid.
 * @type {(face: Expression, u: number) => [number, number]}
 */
function lidsAt(face, u) {
  const arch = 1 - u * u;
  const oval = Math.sqrt(arch);
  const beaming = ramp(face.cheek, 0.3, 0.85) * (1 - face.sneer); // the cheeks push the eye into a dome
  const corner = 7 + 7 * beaming - 3 * u + 4 * u * (face.sorrow + face.drowsiness + beaming);
  const shut = corner + arch * mix(15, -24, beaming);

  const stretch = face.wide * (1 - face.glare);
  let upper = corner - (41 + 9 * stretch + 8 * beaming) * oval;
  // A brow that presses down cuts straight across the eye.
  const slant = face.glare + 0.35 * face.sneer - 0.75 * face.sorrow - 0.55 * face.worry * (1 - face.terror);
  const pressed = -52 + 34 * Math.min(1.3 * Math.abs(slant), 1) - 19 * slant * u - 8 * Math.max(-slant, 0);
  upper = mix(upper, softMax(upper, pressed, 9), ramp(arch, 0, 0.2));
  upper = mix(upper, shut, Math.min(face.closed * (1 + 0.5 * face.sneer), 1) ** 1.15);

  const open = corner + mix((29 + 7 * stretch) * oval, 21 * oval - 12 * arch, beaming);
  const pushed = corner + 46 - (29 + 4 * arch) * face.sneer - 19 * face.glare;
  const lower = mix(-softMax(-open, -pushed, 7), shut, face.closed ** 3);
  return [upper, Math.max(upper, lower)];
}

/**
 * `side` is 1 for the eye on the viewer's right, and -1 for the other.
 * @type {(face: Expression, side: number) => string}
 */
function brow(face, side) {
  const pleading = Math.max(face.worry, face.sorrow);
  const cocked = face.sneer * side * (face.turn < 0 ? -1 : 1);
  const slant =
    17 * face.glare +
    9 * face.sneer -
    9 * cocked -
    15 * pleading -
    4 * face.fondness -
    3 * face.smile -
    4 * face.drowsiness;
  const height =
    -52 - 22 * face.brow * (face.brow < 0 ? 0.82 : 1) - 7 * face.sorrow - 9 * Math.max(cocked, 0);
  const arch = 8 + 7 * Math.max(face.brow, 0) - 15 * pleading - 11 * face.glare - 4 * face.drowsiness;
  const middle = 64 - 8 * face.glare - 4 * pleading;
  const points = trace((u) => [side * (middle + 31 * u), height - slant * u + 2 * u - arch * (0.6 - u * u)]);
  return brush(points, (along) => (10 + 4 * face.glare - 5.5 * along) * Math.sin(Math.PI * along) ** 0.4);
}

/** @type {(face: Expression, side: number) => Parts} */
function eye(face, side) {
  const halfWidth = 36 + 1.5 * face.wide + 1.5 * face.smile;
  /** @type {(height: (upper: number, lower: number, u: number) => number) => Point[]} */
  const across = (height) => trace((u) => [side * halfWidth * u, height(...lidsAt(face, u), u)]);
  const upper = across((top) => top);
  const lower = across((_, bottom) => bottom);
  const crease = across(
    (top, _, u) => top - (11 + 22 * face.closed * (1 - 0.4 * face.closed)) * Math.sqrt(1 - u * u),
  );

  /** @type {(from: number, length: number, rise: number) => string} */
  const flick = (from, length, rise) => {
    const [x, y] = [side * halfWidth * from, lidsAt(face, from)[0]];
    const lift = rise * (1 - 1.5 * face.closed);
    /** @type {(along: number) => Point} */
    const at = (along) => [x + side * length * along, y - lift * along * along];
    return brush([0, 0.25, 0.5, 0.75, 1].map(at), (along) => 8 * (1 - along));
  };
  const lash = brush(upper, (along) => (4.5 + 8 * along) * Math.sin(Math.PI * along) ** 0.45);

  /** @type {(from: number, length: number) => string} */
  const tear = (from, length) => {
    const [x, y] = [side * halfWidth * from, lidsAt(face, from)[1] - 6];
    return `M${x - 11} ${y}c0 12 9 12 8 ${length - 14}c-1 6-6 9-6 15a9.5 9.5 0 0 0 19 0c0-6-5-9-6-15c-1 ${26 - length} 7 ${22 - length} 7 ${10 - length}Z`;
  };

  const away = side * face.turn; // the eye that turns away narrows, and moves towards the nose
  const size =
    1.07 -
    0.3 * face.startle -
    0.36 * face.terror -
    0.12 * face.worry -
    0.27 * face.glare -
    0.14 * face.sneer +
    0.08 * face.eagerness;
  const gaze = [17 * clamp(1.5 * face.gazeRight, -1, 1) - 2 * side, 2 - 13 * face.gazeUp - 3 * face.smile ** 2];
  const parts = {
    eye: {
      transform: `translate(${side * (63 - 9 * Math.max(away, 0))} 14) scale(${1 - 0.2 * Math.max(away, 0)} 1)`,
    },
    opening: { d: between(upper, lower) },
    ball: { transform: `translate(${gaze}) scale(${size})` },
    pupil: {
      transform: `scale(${1 + 0.25 * Math.max(face.fondness, face.eagerness, face.sorrow) - 0.25 * face.terror})`,
    },
    star: { transform: `translate(1 1) scale(${1.45 * face.eagerness})` },
    heart: { transform: `translate(1 5) scale(${0.95 * face.fondness})` },
    lid: { d: between(crease, upper) },
    "lid-shadow": { d: line(upper) },
    lash: { d: lash },
    flicks: { d: flick(0.95, 14, 6) + flick(0.78, 16, 11) },
    crease: { d: brush(crease.slice(9, 25), tapered(2.2)) },
    "lower-lash": { d: brush(lower.slice(5), tapered(2.8)) },
    welling: { d: line(lower), opacity: 0.85 * face.sorrow },
    tear: { d: tear(0.45, side > 0 ? 46 : 33), opacity: face.sorrow * ramp(-face.brow, 0.16, 0.22) },
    bag: {
      d: between(
        lower,
        across((_, bottom, u) => bottom + 14 * (1 - u * u) ** 0.6),
      ),
      opacity: 0.42 * face.drowsiness,
    },
    brow: { d: brow(face, side) },
  };
  const name = side > 0 ? "left" : "right"; // the character's own
  return Object.fromEntries(
    Object.entries(parts).map(([part, attributes]) => [`${part}-${name}`, attributes]),
  );
}

/** @type {(face: Expression) => Parts} */
export const drawEyes = (face) => ({ ...eye(face, 1), ...eye(face, -1) });
