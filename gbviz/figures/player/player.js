/* A chart with its heading, its downloads and, if it has frames, the controls to play them. */
/* exported Player, stepOfKey */

/**
 * @typedef {{onRound?: (round: number, playing: boolean) => void, onEdit?: (edit: Edit) => void}} Hooks
 */

const ARROW_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
const PLAYER_HTML = `
  <div class="gbviz-head">
    <div>
      <strong class="gbviz-title"></strong>
      <span class="gbviz-rough" title="More fits are to come" hidden>Rough</span>
      <p class="gbviz-finding"></p>
    </div>
    <button class="gbviz-unzoom" hidden>Reset zoom</button>
    <details class="gbviz-save"></details>
  </div>
  <div class="gbviz-controls" hidden>
    <button class="gbviz-back" aria-label="Step back" title="Step back (←)">
      <svg viewBox="0 0 16 16"><path d="M3 3h2v10H3zM13 3v10L6 8z"/></svg></button>
    <button class="gbviz-play">Play</button>
    <button class="gbviz-forward" aria-label="Step forward" title="Step forward (→)">
      <svg viewBox="0 0 16 16"><path d="M11 3h2v10h-2zM3 3v10l7-5z"/></svg></button>
    <label><span></span><input type="range" step="1"></label>
    <output></output>
    <select class="gbviz-speed" aria-label="Speed" title="Rounds a second">
      <option value="1">1 / s</option><option value="4" selected>4 / s</option>
      <option value="15">15 / s</option><option value="60">60 / s</option>
    </select>
  </div>
  <div class="gbviz-plot" role="img"></div>
  <p class="gbviz-caption"></p>`;

class Player {
  /** The viewer's round. It outlasts a chart that is too short for it. Infinity is any chart's last.
   * @type {number | null} */
  wanted = null;
  round = 0;
  timer = 0;

  /** @param {HTMLElement} parent @param {Hooks} hooks */
  constructor(parent, hooks = {}) {
    this.hooks = hooks;
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "gbviz";
    this.root.innerHTML = PLAYER_HTML;
    this.slider = /** @type {HTMLInputElement} */ (this.part("input[type=range]"));
    /** @type {Plot} */
    this.plot = new Plot(this.part(".gbviz-plot"), () => {
      this.part(".gbviz-unzoom").hidden = !Object.keys(this.plot.zoom).length;
    });
    watchPointer(this.plot, (round) => this.jump(round), hooks.onEdit);

    this.slider.oninput = () => {
      this.stop();
      this.show(this.slider.valueAsNumber);
    };
    this.slider.onchange = () => hooks.onRound?.(this.round, false);
    this.part(".gbviz-back").onclick = () => this.jump(this.round - 1);
    this.part(".gbviz-forward").onclick = () => this.jump(this.round + 1);
    this.part(".gbviz-play").onclick = () => (this.timer ? this.jump(this.round) : this.play());
    this.part(".gbviz-unzoom").onclick = () => this.plot.resetZoom();
    this.root.onkeydown = (event) => this.pressed(event);
    this.downloads = new Downloads(this.part(".gbviz-save"), this.plot);
  }

  /** @param {string} selector */
  part(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  /** @param {string} selector */
  choice(selector) {
    return /** @type {HTMLSelectElement} */ (this.part(selector)).value;
  }

  get first() {
    return this.chart?.playback?.first ?? 0;
  }

  get last() {
    return this.first + (this.chart?.playback?.findings.length ?? 1) - 1;
  }

  get title() {
    const place = this.chart && placeOf(this.chart, this.round - this.first).toLowerCase();
    return this.chart?.title + (place ? ` · ${place}` : "");
  }

  /** @param {string} json @param {number | null} opening until the viewer picks one; null is the last */
  load(json, opening = null) {
    const chart = readChart(json);
    this.chart = chart;
    this.downloads.load(chart);
    this.part(".gbviz-controls").hidden = !chart.playback;
    this.root.classList.toggle("gbviz-playback", Boolean(chart.playback));
    this.part(".gbviz-rough").hidden = !chart.is_rough;
    this.part("label span").textContent = chart.playback?.label ?? "";
    this.part(".gbviz-caption").textContent = chart.caption;
    Object.assign(this.slider, { min: this.first, max: this.last });
    this.setRound(this.wanted ?? opening ?? this.last);
    this.plot.load(chart, this.round - this.first);
  }

  /** @param {number} round */
  setRound(round) {
    this.round = Math.max(this.first, Math.min(round, this.last));
    this.slider.valueAsNumber = this.round;
    this.part("output").textContent = `${this.round} / ${this.last}`;
    this.part(".gbviz-title").textContent = this.title;
    this.part(".gbviz-plot").ariaLabel = this.title;
    this.part(".gbviz-finding").textContent =
      this.chart?.playback?.findings[this.round - this.first] ?? this.chart?.finding ?? "";
  }

  /** @param {number} round */
  show(round) {
    this.setRound(round);
    this.wanted = this.round < this.last ? this.round : Infinity;
    this.plot.show(this.round - this.first);
  }

  /** @param {number} round */
  jump(round) {
    this.stop();
    this.show(round);
    this.hooks.onRound?.(this.round, false);
  }

  play() {
    /** @param {number} round */
    const advance = (round) => {
      if (round >= this.last) return this.jump(round);
      this.timer = window.setTimeout(
        () => advance(this.round + 1),
        1000 / +this.choice(".gbviz-speed"),
      );
      this.show(round);
      this.hooks.onRound?.(round, true);
    };
    this.root.classList.add("gbviz-playing");
    this.part(".gbviz-play").textContent = "Pause";
    advance(this.round < this.last ? this.round + 1 : this.first);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.root.classList.remove("gbviz-playing");
    this.part(".gbviz-play").textContent = "Play";
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    const step = stepOfKey(event, ARROW_KEYS);
    if (!step || !this.chart?.playback) return;
    event.preventDefault();
    this.jump(this.round + step);
  }

  dispose() {
    this.stop();
    this.plot.dispose();
    this.root.remove();
  }
}

/** How many rounds a key steps: none while a field that has its own use for it is in focus.
 * @param {KeyboardEvent} event @param {Record<string, number>} steps by key */
function stepOfKey(event, steps) {
  const focus = /** @type {HTMLElement} */ (event.target);
  const isField = focus.closest("input, select, textarea, canvas, [role=slider], [role=radio]");
  const isOwn = focus.closest(".gbviz-controls");
  const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
  if ((isField && !isOwn) || isShortcut || event.defaultPrevented) return 0;
  return (steps[event.key] ?? 0) * (event.shiftKey ? 10 : 1);
}
