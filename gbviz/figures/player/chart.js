/* Reading the charts that gbviz.figures.chart writes. */
/* exported readChart, tracesAt, partAt, isMoving, narrowLayout, merged */

/**
 * @typedef {Record<string, any>} Style  A plotly trace or layout, or a part of one.
 * @typedef {{shape: number[], offset: number, scale: number, values: Float32Array | Uint8Array,
 *   texts?: string[][]}} AnimatedArray  One array's values at every frame.
 * @typedef {{axes: string[], x: Float64Array, y: Float64Array, rows: Float64Array,
 *   flips: boolean}} Editable
 * @typedef {{findings: string[], label: string, first: number, jump_axis: string | null,
 *   editable: Editable | null}} Playback
 * @typedef {{name: string, layout: Style, traces: Record<number, boolean>,
 *   axes: string[] | null}} Picture
 * @typedef {{title: string, finding: string, caption: string, traces: Style[], layout: Style,
 *   narrow: Style, fitted: Style, pictures: Picture[], tables: Record<string, Style>,
 *   scores: string[], playback: Playback | null, least_width: number, is_rough: boolean,
 *   animations: AnimatedArray[]}} Chart
 */

/** @param {string} json @returns {Chart} */
function readChart(json) {
  return unpacked(JSON.parse(json));
}

/** Turns base64 into typed arrays, in place. A reviver would take longer than the parsing.
 * @param {any} part @returns {any} */
function unpacked(part) {
  if (typeof part?.f8 === "string") return new Float64Array(bytesOf(part.f8));
  if (typeof part?.f4 === "string") return new Float32Array(bytesOf(part.f4));
  if (typeof part?.u1 === "string") return new Uint8Array(bytesOf(part.u1));
  if (Array.isArray(part)) return typeof part[0] === "object" ? part.map(unpacked) : part;
  if (isStyle(part)) for (const key in part) part[key] = unpacked(part[key]);
  return part;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** @param {any} part @returns {part is Style} */
function isStyle(part) {
  return part?.constructor === Object;
}

/** @param {Style} part @returns {boolean} */
function isMoving(part) {
  return "animation" in part || Object.values(part).some((each) => isStyle(each) && isMoving(each));
}

/** @param {Chart} chart @param {number} frame @returns {Style[]} */
function tracesAt(chart, frame) {
  return chart.traces.map((trace) => partAt(chart, frame, trace));
}

/** With one frame's values in place of each animation.
 * @param {Chart} chart @param {number} frame @param {any} part @returns {any} */
function partAt(chart, frame, part) {
  if (!isStyle(part)) return part;
  if ("animation" in part) return frameOf(chart.animations[part.animation], frame, part);
  return Object.fromEntries(
    Object.entries(part).map(([key, each]) => [key, partAt(chart, frame, each)]),
  );
}

/** An animation that ends early stays at its last frame.
 * @param {AnimatedArray} animation @param {number} frame @param {Style} use */
function frameOf(animation, frame, use) {
  if (animation.texts) return animation.texts[Math.min(frame, animation.texts.length - 1)];
  const [frames, width = 1, cells = 1] = animation.shape;
  const start = Math.min(frame, frames - 1) * width * cells;
  const line = (/** @type {number} */ y) =>
    animation.values.subarray(start + y * cells, start + (y + 1) * cells);
  if (animation.shape.length > 2) return Array.from({ length: width }, (_, y) => line(y));
  const values = new Float64Array(use.pick?.length ?? width);
  for (let i = 0; i < values.length; i++) {
    const value =
      animation.offset + animation.scale * animation.values[start + (use.pick ? use.pick[i] : i)];
    values[i] = use.base ? use.base[i] + use.factor * value : value;
  }
  return animation.shape.length > 1 ? values : values[0];
}

/** A copy of the layout, with its panels stacked if `narrow`. @param {Chart} chart @param {boolean} narrow */
function narrowLayout(chart, narrow) {
  return merged(chart.layout, narrow ? chart.narrow : {});
}

/** A copy. Changes to an axis, or to another part, leave the rest of that part as it is.
 * @param {Style} layout @param {Style} changes */
function merged(layout, changes) {
  const copy = structuredClone(layout);
  for (const [key, part] of Object.entries(structuredClone(changes))) {
    copy[key] = isStyle(part) ? { ...copy[key], ...part } : part;
  }
  return copy;
}
