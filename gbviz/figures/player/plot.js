/* One frame of a chart on the screen. It keeps the viewer's zoom when the chart is replaced. */
/* exported Plot */

const NARROW_PIXELS = 620;
const REST_MILLISECONDS = 700;
const QUICK_POINTS = 400; // plotly draws this many about as fast as it draws none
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
  frame = 0;
  width = 0;
  resting = 0;
  queued = 0;

  /** @param {HTMLElement} frameElement @param {() => void} onZoom */
  constructor(frameElement, onZoom) {
    this.element = frameElement;
    this.onZoom = onZoom;
    /** @type {any} */
    this.graph = frameElement.appendChild(document.createElement("div"));
    this.canvas = frameElement.appendChild(document.createElement("canvas"));
    this.observer = new ResizeObserver(
      () => frameElement.clientWidth !== this.width && this.draw(),
    );
    this.observer.observe(frameElement);
    // Hovering and zooming need plotly's own traces.
    frameElement.addEventListener("pointermove", (event) => {
      if (this.resting && !event.buttons && !frameElement.closest(".gbviz-playing")) this.draw();
    });
    frameElement.addEventListener("dblclick", () => this.resetZoom());
  }

  /** @param {Chart} chart @param {number} frame */
  load(chart, frame) {
    const axes = (/** @type {Chart | null} */ of) =>
      JSON.stringify(Object.values(of?.layout ?? {}).map((part) => part?.title?.text));
    const subject = (/** @type {Chart | null} */ of) => of?.title.split(":")[0];
    if (axes(chart) !== axes(this.chart) || subject(chart) !== subject(this.chart)) this.zoom = {};
    Object.assign(this, { chart, frame });
    this.moving = chart.traces.map(isMoving);
    this.sketchable = chart.traces.every((trace, i) => !this.moving?.[i] || canSketch(trace));
    this.draw(this.sketchable);
  }

  /** @param {number} frame */
  show(frame) {
    this.frame = frame;
    if (this.sketchable && this.graph._fullLayout) this.sketch();
    else this.queued ||= requestAnimationFrame(() => this.draw());
  }

  /** The traces of the current frame that the viewer has not hidden through the legend. */
  traces() {
    /** @type {Style[]} */
    const drawn = this.graph.data ?? [];
    const hidden = new Set(drawn.filter((t) => t.visible === "legendonly").map((t) => t.name));
    return tracesAt(/** @type {Chart} */ (this.chart), this.frame).map(
      /** @returns {Style} */
      (trace, i) => ({
        ...trace,
        uid: `${this.moving?.[i] ? "moving" : "still"}${i}`,
        visible: hidden.has(trace.name) ? "legendonly" : true,
      }),
    );
  }

  /** @param {boolean} narrow */
  layout(narrow) {
    const layout = narrowLayout(/** @type {Chart} */ (this.chart), narrow);
    for (const [name, range] of Object.entries({ ...this.zoom, ...this.held })) {
      if (layout[name]) Object.assign(layout[name], { range: [...range], autorange: false });
    }
    return layout;
  }

  /** @param {boolean} hurry leaves many moving points to the sketch for now */
  draw(hurry = false) {
    clearTimeout(this.resting);
    cancelAnimationFrame(this.queued);
    this.resting = this.queued = 0;
    this.width = this.element.clientWidth;
    if (!this.chart || !this.width) return;
    const narrow = this.width < NARROW_PIXELS;
    const layout = this.layout(narrow);
    layout.width = Math.max(this.width, this.chart.least_width);
    layout.font.color = getComputedStyle(this.element).color;
    layout.dragmode = narrow ? false : "zoom"; // a finger must still scroll the page
    const traces = this.traces();
    const crowds = traces.filter((trace, i) => this.moving?.[i] && trace.mode === "markers");
    hurry &&= crowds.reduce((sum, trace) => sum + trace.x.length, 0) > QUICK_POINTS;
    for (const trace of hurry ? crowds : []) trace.x = trace.x.slice(0, 1);

    const isNew = !this.graph.on;
    Plotly.react(this.graph, traces, layout, PLOT_CONFIG);
    if (isNew)
      this.graph.on("plotly_relayout", (/** @type {Style} */ change) => this.zoomed(change));
    this.element.classList.remove("gbviz-sketching");
    if (hurry) this.sketch();
    this.onZoom();
  }

  sketch() {
    const traces = this.traces().filter((trace, i) => this.moving?.[i] && trace.visible === true);
    sketch(this.canvas, this.graph, traces);
    this.element.classList.add("gbviz-sketching");
    clearTimeout(this.resting);
    this.resting = window.setTimeout(() => this.draw(), REST_MILLISECONDS);
  }

  /** @param {Style} change */
  zoomed(change) {
    for (const name of Object.keys(change).map((key) => key.split(".range")[0])) {
      const range = this.graph._fullLayout[name]?.range;
      if (range) this.zoom[name] = [...range];
    }
    if (this.resting) this.draw();
    this.onZoom();
  }

  resetZoom() {
    this.zoom = {};
    this.draw();
  }

  /** @param {boolean} still */
  holdAxes(still) {
    const names = Object.keys(this.chart?.layout ?? {}).filter((key) => /^[xy]axis/.test(key));
    const ranges = names.map((name) => [name, [...this.graph._fullLayout[name].range]]);
    this.held = still ? Object.fromEntries(ranges) : {};
  }

  /** Where a pointer is, in a panel's pixels. @param {MouseEvent} event @param {string} axis */
  locate(event, axis) {
    const panel = panelOf(this.graph, axis);
    const box = this.graph.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left - panel.left, event.clientY - box.top - panel.top];
    return { panel, x, y, inside: x >= 0 && x <= panel.width && y >= 0 && y <= panel.height };
  }

  dispose() {
    this.chart = null;
    this.observer.disconnect();
    Plotly.purge(this.graph);
  }
}
