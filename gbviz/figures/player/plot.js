/* One frame of a chart on the screen. It keeps the viewer's zoom when the chart is replaced. */
/* exported Plot */

const NARROW_PIXELS = 620;
const REST_MILLISECONDS = 700;
const UNSEEN_MILLISECONDS = 1200; // that a chart out of sight lets the others go first
const GROWTH = 0.15; // of an axis that a rough chart has outgrown
const PADDING = 0.018; // of a range, at each end, that holds no data
const PLOT_CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: false,
};

class Plot {
  /** @type {Chart | null} */ chart = null;
  /** The ranges that the viewer chose, by axis name. @type {Record<string, number[]>} */ zoom = {};
  /** Ranges that hold still while a point is dragged. @type {Record<string, number[]>} */ held =
    {};
  /** For each trace, whether it changes from frame to frame. @type {boolean[]} */ moving = [];
  /** Whether plotly still holds the chart before this one. */ isOutdated = false;
  /** Whether a slider is in mid-drag, so that another chart will follow. */ isPassing = false;
  /** The legend's entries that the viewer has hidden. @type {Set<string>} */ hidden = new Set();
  /** Called when the viewer changes that, or the zoom. */ onChoice = () => {};
  /** Whether it takes all the height of its element, if that is more than the chart's. */
  fillsHeight = false;
  isUnseen = false;
  frame = 0;
  width = 0;
  height = 0;
  resting = 0;
  queued = 0;

  /** @param {HTMLElement} frameElement @param {() => void} onZoom */
  constructor(frameElement, onZoom) {
    this.element = frameElement;
    this.onZoom = onZoom;
    /** @type {any} */
    this.graph = frameElement.appendChild(document.createElement("div"));
    this.canvas = frameElement.appendChild(document.createElement("canvas"));
    this.observer = new ResizeObserver(() => {
      if (frameElement.clientWidth !== this.width || this.room !== this.height) this.draw();
    });
    this.observer.observe(frameElement);
    this.lookout = new IntersectionObserver((changes) => {
      this.isUnseen = !changes.at(-1)?.isIntersecting;
      if (!this.isUnseen && frameElement.matches(".gbviz-behind")) this.draw();
    });
    this.lookout.observe(frameElement);
    // Hovering and zooming need plotly's own traces.
    frameElement.addEventListener("pointermove", (event) => {
      if (this.resting && !event.buttons && !frameElement.closest(".gbviz-playing")) this.draw();
    });
    frameElement.addEventListener("dblclick", () => this.resetZoom());
  }

  /** @param {Chart} chart @param {number} frame */
  load(chart, frame) {
    const isRefit = this.chart !== null && viewOf(chart) === viewOf(this.chart);
    const hasGrown = isRefit && chart.is_rough && this.keepRanges(chart);
    this.chart = chart;
    this.frame = frame;
    // A sketched map would cover the points that stand still on it.
    const maps = chart.traces
      .filter((trace) => trace.z?.animation >= 0)
      .map((trace) => trace.xaxis);
    this.moving = chart.traces.map((trace) => isMoving(trace) || maps.includes(trace.xaxis));
    const isQuick = chart.playback || (chart.is_rough && !hasGrown);
    const isPassing = isRefit && isQuick && (this.isPassing || Object.keys(this.held).length);
    if (!drawnLayout(this.graph)) this.draw();
    else if (isPassing && chart.traces.every(canSketch)) this.sketch(true);
    else if (isRefit && this.isUnseen && !chart.playback) this.putOff();
    else this.draw();
  }

  /** Gives a rough chart the ranges of the one before. They only grow, and then by a good margin.
   * @param {Chart} chart @returns {boolean} whether any has grown */
  keepRanges({ layout }) {
    let hasGrown = false;
    for (const [name, { range, type, tickvals }] of Object.entries(layout).filter(isAxis)) {
      const before = this.chart?.layout[name];
      if (!range || !before?.range || before.type !== type || (tickvals && type !== "log"))
        continue;
      const [low, high] = before.range;
      const [margin, padding] = [GROWTH * (high - low), PADDING * (range[1] - range[0])];
      const [isBelow, isAbove] = [range[0] + padding < low, range[1] - padding > high];
      layout[name].range = [isBelow ? range[0] - margin : low, isAbove ? range[1] + margin : high];
      hasGrown ||= isBelow || isAbove;
    }
    return hasGrown;
  }

  /** The height that it should fill, or 0. */
  get room() {
    return this.fillsHeight ? this.element.clientHeight : 0;
  }

  putOff() {
    clearTimeout(this.resting);
    this.resting = window.setTimeout(() => this.draw(), UNSEEN_MILLISECONDS);
    this.element.classList.add("gbviz-behind");
  }

  /** @param {number} frame */
  show(frame) {
    this.frame = frame;
    const isQuick = this.chart?.traces.every((trace, i) => !this.moving[i] || canSketch(trace));
    if (isQuick && drawnLayout(this.graph)) this.sketch(this.isOutdated);
    else this.queued ||= requestAnimationFrame(() => this.draw());
  }

  /** A frame's traces. Those that the viewer has hidden through the legend are not `visible`. */
  traces(frame = this.frame) {
    return tracesAt(/** @type {Chart} */ (this.chart), frame).map(
      /** @returns {Style} */
      (trace, i) => ({
        ...trace,
        uid: `${this.moving[i] ? "moving" : "still"}${i}`,
        visible: this.hidden.has(entryOf(trace)) ? "legendonly" : true,
      }),
    );
  }

  /** @param {boolean} narrow */
  layout(narrow) {
    const layout = narrowLayout(/** @type {Chart} */ (this.chart), narrow);
    // A refit can leave a zoom with nothing to show.
    const zoom = Object.entries(this.zoom).filter(([name, ends]) =>
      meet(ends, layout[name]?.range),
    );
    for (const [name, range] of [...zoom, ...Object.entries(this.held)]) {
      if (layout[name]) Object.assign(layout[name], { range: [...range], autorange: false });
    }
    layout.legend = { ...layout.legend, itemdoubleclick: false };
    return layout;
  }

  draw() {
    clearTimeout(this.resting);
    cancelAnimationFrame(this.queued);
    this.resting = this.queued = 0;
    this.element.classList.remove("gbviz-behind");
    [this.width, this.height] = [this.element.clientWidth, this.room];
    if (!this.chart || !this.width) return;
    const narrow = this.width < NARROW_PIXELS;
    const layout = this.layout(narrow);
    layout.width = Math.max(this.width, this.chart.least_width);
    layout.height = Math.max(this.height, layout.height);
    layout.font.color = getComputedStyle(this.element).color;
    layout.dragmode = narrow ? false : "zoom"; // a finger must still scroll the page
    const isNew = !this.graph.on;
    const top = isNew ? 0 : panelOf(this.graph, "x").top;
    Plotly.react(this.graph, this.traces().map(withHover), layout, PLOT_CONFIG);
    // A legend that has lost a line would otherwise cover the panels' headings.
    if (panelOf(this.graph, "x").top < top) Plotly.redraw(this.graph);
    if (isNew) {
      this.graph.on("plotly_relayout", (/** @type {Style} */ change) => this.zoomed(change));
      this.graph.on("plotly_legendclick", (/** @type {Style} */ click) => this.toggle(click));
    }
    this.element.classList.remove("gbviz-sketching", "gbviz-outdated");
    this.isOutdated = false;
    this.element.scrollLeft ||= (layout.width - this.width) / 2; // a tree's root is in the middle
    this.onZoom();
  }

  /** plotly takes over after a rest. Axes that no longer suit wait that long, rest or no rest.
   * @param {boolean} isOutdated */
  sketch(isOutdated) {
    if (!this.isOutdated || this.axesSuit()) {
      clearTimeout(this.resting);
      this.resting = window.setTimeout(() => this.draw(), REST_MILLISECONDS);
    }
    this.isOutdated = isOutdated;
    if (isOutdated) this.hideChangedNotes();
    const traces = this.traces().filter((_, i) => this.isOutdated || this.moving[i]);
    sketch(this.canvas, this.graph, traces);
    this.element.classList.add("gbviz-sketching");
    this.element.classList.toggle("gbviz-outdated", this.isOutdated);
  }

  /** Whether each axis that is drawn still holds the chart's range, which fills a third of it. */
  axesSuit() {
    return Object.entries(this.chart?.layout ?? {})
      .filter(isAxis)
      .every(([name, { range, type }]) => {
        const drawn = this.graph.layout[name];
        if (this.zoom[name] || this.held[name]) return true;
        if (!range || !drawn?.range || (type === "log") !== (drawn.type === "log")) return false;
        const [low, high] = drawn.range;
        const slack = GROWTH * (high - low);
        const holds = range[0] > low - slack && range[1] < high + slack;
        return holds && 3 * (range[1] - range[0]) > high - low;
      });
  }

  /** A sketch has no notes, and plotly's must not say what is no longer true. */
  hideChangedNotes() {
    const notes =
      (this.width < NARROW_PIXELS ? this.chart?.narrow : this.chart?.layout)?.annotations ?? [];
    const texts = new Set(notes.map((/** @type {Style} */ note) => note.text));
    for (const node of this.graph.querySelectorAll(".annotation")) {
      const { text } = this.graph.layout.annotations[node.dataset.index];
      node.classList.toggle("gbviz-changed", !texts.has(text));
    }
  }

  /** @param {Style} change */
  zoomed(change) {
    for (const name of Object.keys(change).map((key) => key.split(".range")[0])) {
      const range = drawnLayout(this.graph)[name]?.range;
      if (range) this.zoom[name] = shortened(range);
    }
    this.chosen();
  }

  resetZoom() {
    this.zoom = {};
    this.chosen();
  }

  /** @param {Style} click on the legend @returns {false} so that plotly keeps no state of its own */
  toggle({ data, curveNumber }) {
    const entry = entryOf(data[curveNumber]);
    if (!this.hidden.delete(entry)) this.hidden.add(entry);
    this.chosen();
    return false;
  }

  chosen() {
    this.draw();
    this.onChoice();
  }

  /** @param {boolean} still */
  holdAxes(still) {
    const names = Object.keys(this.chart?.layout ?? {}).filter((key) => /^[xy]axis/.test(key));
    const ranges = names.map((name) => [name, [...drawnLayout(this.graph)[name].range]]);
    this.held = still ? Object.fromEntries(ranges) : {};
  }

  /** Where a pointer is, in a panel's pixels. @param {MouseEvent} event @param {string} axis */
  locate(event, axis) {
    const panel = panelOf(this.graph, axis);
    const box = this.graph.getBoundingClientRect();
    const scale = scaleOf(this.graph);
    const x = (event.clientX - box.left) / scale - panel.left;
    const y = (event.clientY - box.top) / scale - panel.top;
    return { panel, x, y, inside: x >= 0 && x <= panel.width && y >= 0 && y <= panel.height };
  }

  dispose() {
    this.chart = null;
    this.observer.disconnect();
    this.lookout.disconnect();
  }
}

/** @param {[string, unknown]} entry of a layout */
function isAxis([key]) {
  return /^[xy]axis/.test(key);
}

/** A map of codes has their meanings in `meta`, since a text for each cell is too much to send.
 * @param {Style} trace */
function withHover(trace) {
  if (!trace.z || !trace.meta) return trace;
  const meanings = (/** @type {Uint8Array} */ line) => Array.from(line, (code) => trace.meta[code]);
  return { ...trace, text: trace.z.map(meanings), hoverinfo: "text" };
}

/** The legend's entry for a trace, as a word that a link can hold. @param {Style} trace */
function entryOf({ legendgroup }) {
  return (legendgroup.toLowerCase().match(/[a-z0-9]+/g) ?? ["0"]).join("-").slice(0, 60);
}

/** @param {number[]} one @param {number[]} other a range; by default, all numbers */
function meet(one, other = [-Infinity, Infinity]) {
  return Math.min(...one) < Math.max(...other) && Math.min(...other) < Math.max(...one);
}

/** Without the digits that are far below a pixel. @param {number[]} range */
function shortened(range) {
  const step = 10 ** (Math.floor(Math.log10(Math.abs(range[1] - range[0]))) - 3);
  return range.map((end) => Number((Math.round(end / step) * step).toPrecision(15)));
}

/** Equal for two charts of the same data on the same axes. @param {Chart} chart */
function viewOf({ title, layout }) {
  const axes = Object.keys(layout).filter((key) => /^[xy]axis/.test(key));
  return JSON.stringify([title.split(":")[0], axes.map((key) => layout[key].title?.text)]);
}
