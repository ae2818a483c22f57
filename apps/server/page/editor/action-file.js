// Writes an action as the TOML of docs/rigs.md.

/**
 * JSON's strings, numbers and lists are TOML's too, except that TOML forbids a bare DEL.
 * @type {(value: unknown) => string}
 */
const literal = (value) =>
  Array.isArray(value)
    ? `[${value.map(literal).join(", ")}]`
    : JSON.stringify(value).replaceAll("\x7f", "\\u007f");

/**
 * The lines of a table, without its empty settings. A table with none left has no lines.
 * @type {(heading: string, settings: object) => string[]}
 */
function table(heading, settings) {
  const lines = Object.entries(settings)
    .filter(([, value]) => value !== undefined && value.length !== 0)
    .map(([name, value]) => `${/^[\w-]+$/.test(name) ? name : literal(name)} = ${literal(value)}`);
  return lines.length ? [heading, ...lines, ""] : [];
}

/**
 * A single keyframe is written as a value to hold.
 * @type {(tracks: Record<string, import("../common/api.js").Track>) => object}
 */
const shortened = (tracks) =>
  Object.fromEntries(
    Object.entries(tracks).map(([name, track]) => [name, track.length === 1 ? track[0][1] : track]),
  );

/** @type {(action: import("../common/api.js").Action) => string} */
export function actionFile({ fade, loop, blinks_per_minute, voice, cues, controls, channels }) {
  const atRest = Object.keys({ ...controls, ...channels }).length === 0; // a file must move something, if only by 0
  return [
    ...table("# Put this file in a folder, and pass that with --actions.", {
      format: "mien-action",
      version: 1,
      fade,
      loop,
      blinks_per_minute,
    }),
    ...table("[voice]", voice),
    ...table("[controls]", atRest ? { smile: 0 } : shortened(controls)),
    ...table("[channels]", shortened(channels)),
    ...table("[cues]", cues),
  ].join("\n");
}
