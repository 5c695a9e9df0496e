/* Reading the charts that gbviz.figures.chart writes. */
/* exported readChart, tracesAt, isMoving, narrowLayout */

/**
 * @typedef {Record<string, any>} Style  A plotly trace or layout, or a part of one.
 * @typedef {{shape: [number, number], offset: number, scale: number, values: Float32Array,
 *   texts?: string[][]}} Reel  One array's values at every frame.
 * @typedef {{axes: string[], x: Float64Array, y: Float64Array, rows: Float64Array}} Editable
 * @typedef {{findings: string[], label: string, first: number, jump_axis: string | null,
 *   editable: Editable | null}} Film
 * @typedef {{title: string, finding: string, caption: string, traces: Style[], layout: Style,
 *   narrow: Style, film: Film | null, least_width: number, reels: Reel[]}} Chart
 */

/** @param {string} json @returns {Chart} */
function readChart(json) {
  return JSON.parse(json, (_, value) => {
    if (typeof value?.f8 === "string") return new Float64Array(bytesOf(value.f8));
    if (typeof value?.f4 === "string") return new Float32Array(bytesOf(value.f4));
    return value;
  });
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
  return "reel" in part || Object.values(part).some((each) => isStyle(each) && isMoving(each));
}

/** The traces, with one frame's values in place of each reel. @param {Chart} chart @param {number} frame */
function tracesAt(chart, frame) {
  /** @param {Style} part @returns {any} */
  const resolve = (part) =>
    "reel" in part
      ? frameOf(chart.reels[part.reel], frame, part)
      : Object.fromEntries(
          Object.entries(part).map(([key, each]) => [key, isStyle(each) ? resolve(each) : each]),
        );
  return /** @type {Style[]} */ (chart.traces.map(resolve));
}

/** A reel that ends early stays at its last frame.
 * @param {Reel} reel @param {number} frame @param {Style} use */
function frameOf(reel, frame, use) {
  if (reel.texts) return reel.texts[Math.min(frame, reel.texts.length - 1)];
  const [frames, width] = reel.shape;
  const start = Math.min(frame, frames - 1) * width;
  const values = new Float64Array(width);
  for (let i = 0; i < width; i++) {
    const value = reel.offset + reel.scale * reel.values[start + i];
    values[i] = use.base ? use.base[i] + use.factor * value : value;
  }
  return values;
}

/** A copy of the layout, with its panels stacked if `narrow`. @param {Chart} chart @param {boolean} narrow */
function narrowLayout(chart, narrow) {
  const layout = structuredClone(chart.layout);
  for (const [key, value] of Object.entries(narrow ? chart.narrow : {})) {
    layout[key] = isStyle(value) ? { ...layout[key], ...structuredClone(value) } : value;
  }
  return layout;
}
