// The head and shoulders, the colour of the skin, and the marks around the head.

import { brush, ramp, trace } from "./curves.js";

/** @typedef {import("./curves.js").Parts} Parts */
/** @typedef {import("./expression.js").Expression} Expression */

/** @type {(face: Expression) => string} */
function outline(face) {
  const [chinX, chinY] = [26 * face.turn, 144 + 17 * face.jaw];
  const cheek = 125 + 5 * face.cheek - 4 * face.jaw;
  const [left, right] = [cheek + 4 * face.turn, -cheek + 4 * face.turn];
  return `M-140-30C-140-130-80-172 0-172S140-130 140-30C143 10 ${left + 14} 44 ${left} 74
    C${left - 19} 114 ${chinX + 42} ${chinY} ${chinX} ${chinY}S${right + 19} 114 ${right} 74C${right - 14} 44-143 10-140-30Z`;
}

/**
 * The tuft on top stands up in high spirits, and wilts in low ones.
 * @type {(face: Expression) => string}
 */
function cowlick(face) {
  const wilt =
    Math.max(face.sorrow, face.drowsiness) -
    0.9 * Math.max(face.startle, face.terror) -
    0.35 * face.eagerness;
  const [start, turning] = [-1.75 - 0.75 * Math.max(wilt, 0), 2.1 + 1.6 * wilt];
  const radius = 84 / turning;
  const points = trace((u) => {
    const angle = start + (turning * (u + 1)) / 2;
    return [
      -38 + radius * (Math.sin(angle) - Math.sin(start)),
      -196 - radius * (Math.cos(angle) - Math.cos(start)),
    ];
  });
  return brush(points, (along) => 8 * (1 - along) + 11 * Math.sin(Math.PI * along) ** 2);
}

/** @type {(face: Expression) => Parts} */
function shoulders(face) {
  const top = 230 - 36 * face.shrug + 12 * Math.max(face.sorrow, face.drowsiness);
  const slope = 89 + top / 2;
  const reach = 146 - 6 * face.shrug;
  const [crest, bend] = [reach - 26 - 16 * face.shrug, top - 12 * face.shrug];
  /** @type {(side: number) => string} */
  const seam = (side) => `M${side * (reach - 34)} ${top + 46}q${side * 6} 40 ${side * 4} 150`;
  return {
    sweater: {
      d: `M-50 190Q-84 ${slope} ${-crest} ${top - 12}C${-reach - 10} ${bend} ${-reach - 24} ${top + 60} ${-reach - 30} 420
        H${reach + 30}C${reach + 24} ${top + 60} ${reach + 10} ${bend} ${crest} ${top - 12}Q84 ${slope} 50 190Z`,
    },
    seams: { d: seam(1) + seam(-1) },
  };
}

/** @type {(strength: number) => Parts[string]} */
const mark = (strength) => ({
  opacity: ramp(strength, 0.35, 0.7),
  transform: `scale(${0.5 + 0.5 * strength})`,
});

/** @type {(face: Expression) => Parts} */
export function drawFigure(face) {
  // The rig cannot nod, so the head follows the eyes a little.
  const nod = -0.75 * face.gazeUp + 0.3 * face.glare - 0.35 * face.sneer - 0.25 * face.startle;
  /**
   * Nearer layers slide further as the head turns.
   * @type {(depth: number) => Parts[string]}
   */
  const layer = (depth) => ({ transform: `translate(${depth * face.turn} ${0.3 * depth * nod})` });
  const fury = face.glare * ramp(-face.brow, 0.25, 0.85); // a mild anger has no red face
  const head = {
    transform: `translate(${10 * face.turn} ${9 + 12 * face.shrug + 8 * face.lean + 6 * nod}) rotate(${22 * face.tilt} 0 120)`,
  };
  return {
    figure: {
      transform: `translate(0 ${200 + 10 * face.lean}) scale(${1 + 0.09 * face.lean}) translate(0 -200)`,
    },
    body: { transform: `rotate(${3 * face.tilt} 0 330)` },
    ...shoulders(face),
    head,
    "head-behind": head,
    outline: { d: outline(face) },
    cowlick: { d: cowlick(face) },
    "back-hair": layer(-8),
    earpieces: layer(-4),
    "front-hair": layer(10),
    "fringe-shadow": { transform: `translate(${3 + 14 * face.turn} ${11 + 3 * nod})` },
    features: layer(38),
    brows: layer(38),
    nose: { transform: `translate(${14 * face.turn} ${3 * nod - 4 * face.sneer})` },
    cheeks: { transform: `translate(0 ${-9 * face.cheek})` },
    blush: {
      opacity:
        (0.38 + 0.3 * face.smile + 0.45 * face.fondness) *
        (1 - 0.8 * Math.max(face.terror, face.sneer, face.drowsiness)),
    },
    "blush-lines": { opacity: 0.8 * face.fondness },
    pallor: { opacity: 0.6 * face.terror * ramp(-face.lean, 0.1, 0.8) },
    flush: { opacity: 0.46 * fury },
    nausea: { opacity: 0.5 * face.sneer * ramp(-face.brow, 0.1, 0.7) },
    furrow: { opacity: Math.max(face.glare, 0.6 * face.sneer) },
    wrinkles: { opacity: face.sneer },
    shivers: { opacity: ramp(face.terror, 0.4, 0.9) },
    sweat: mark(face.worry * (1 - face.terror)),
    vein: mark(fury),
    hearts: mark(face.fondness),
    notes: mark(face.smile * ramp(face.cheek, 0.38, 0.6) * (1 - Math.max(face.fondness, face.eagerness))),
    sparkles: mark(face.eagerness),
    start: mark(face.startle),
    snores: mark(face.drowsiness),
  };
}
