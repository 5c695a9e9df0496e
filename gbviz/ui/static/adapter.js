/* Ties the player to Streamlit. It follows plotly.js and the player's own scripts, in one module
 * that is sent once for each visit. */

const PLAYING_REPORT_MILLISECONDS = 400;
const RESTING_REPORT_MILLISECONDS = 120;
const ANSWER_MILLISECONDS = 1000;
const CLOSING_MILLISECONDS = 100; // of a list of options

/** @typedef {{parentElement: HTMLElement, data: Uint8Array,
 *   setStateValue: (name: string, value: unknown) => void}} Component */
/** @typedef {{place: string, edition: number, opening?: number | null, plays?: boolean,
 *   follows?: boolean, edits?: boolean, presents: boolean, gif_limits?: GifLimits,
 *   gif?: GifAnswer}} Options */

/** @type {WeakMap<HTMLElement, Mounted>} */
const mounted = new WeakMap();

class Mounted {
  /** @type {Edit[]} */ edits = [];
  /** @type {Options | null} */ options = null;
  reporting = 0;
  awaiting = 0;
  loading = 0;
  listening = new AbortController();

  /** @param {Component} component @param {Options} options */
  constructor(component, { edits, presents, gif_limits }) {
    const { signal } = this.listening;
    this.component = component;
    this.player = new Player(component.parentElement, {
      onRound: (round, playing) => this.report(playing),
      onEdit: edits ? (edit) => this.queue(edit) : undefined,
    });
    this.player.plot.onChoice = () => this.report(false);
    Object.assign(this.player.root, { player: this.player });
    if (presents) this.presenting = new Presenting(this.player, () => this.sendView(), signal);
    if (gif_limits) {
      this.gif = new GifMaker(this.player, gif_limits, (request) =>
        this.component.setStateValue("gif", request),
      );
    }
    document.addEventListener("keydown", (event) => this.player.pressed(event), { signal });
    document.addEventListener("click", this.clicked, { signal, capture: true });
    document.addEventListener("pointerup", this.picked, { signal, capture: true });
    // Streamlit hears of Back by popstate, which comes later.
    window.navigation?.addEventListener("navigate", this.navigating, { signal });
    window.addEventListener("gbviz-released", this.released, { signal });
  }

  /** After any chart that came with the slider's answer. */
  released = () => setTimeout(() => this.player.plot.isOutdated && this.player.plot.draw());

  /** The app must hear of the round before it hears of the next page. */
  leaving = () => {
    if (!this.player.timer && !this.reporting) return;
    this.player.stop();
    this.sendView();
  };

  navigating = (/** @type {any} */ { navigationType }) => {
    if (navigationType === "traverse") this.leaving();
  };

  clicked = (/** @type {MouseEvent} */ { target }) => {
    if (target instanceof Element && target.closest("a[href]")) this.leaving();
  };

  /** A control that the pointer has just used would keep the arrow keys for itself. */
  picked = (/** @type {PointerEvent} */ { target }) => {
    if (!(target instanceof Element && target.closest("[role=radio], [role=option]"))) return;
    const used = ":focus:is([role=radio], [role=combobox][aria-expanded=false])";
    const blur = () => /** @type {HTMLElement | null} */ (document.querySelector(used))?.blur();
    setTimeout(blur, CLOSING_MILLISECONDS);
  };

  /** @param {Component} component @param {Options} options @param {string} chart */
  update(component, options, chart) {
    if (options.edition !== this.options?.edition) this.readLink(options);
    Object.assign(this, { component, options });
    if (options.gif) this.gif?.onAnswer?.(options.gif);
    this.sendEdit();
    // The next request leaves first, so that the server fits while the browser draws.
    clearTimeout(this.loading);
    this.loading = window.setTimeout(() => {
      this.player.plot.isPassing = Boolean(document.querySelector(".gbviz-held"));
      this.player.load(chart, options.opening);
      this.presenting?.fit();
      this.gif?.load();
      window.dispatchEvent(new Event("gbviz-drawn"));
    });
  }

  /** The app has checked the link, and rewritten it, before it sends a chart. @param {Options} options */
  readLink({ place, plays }) {
    const link = new URLSearchParams(location.search);
    const own = (/** @type {string} */ name) =>
      (link.get(name)?.split(",") ?? [])
        .filter((entry) => entry.startsWith(`${place}.`))
        .map((entry) => entry.slice(place.length + 1));
    const ranges = own("zoom").map((entry) => entry.split(":"));
    clearTimeout(this.reporting);
    this.reporting = 0;
    this.player.stop();
    const round = plays ? link.get(place) : null;
    this.player.wanted = round === null ? null : round === "last" ? Infinity : Number(round);
    this.player.plot.hidden = new Set(own("hide"));
    this.player.plot.zoom = Object.fromEntries(
      ranges.map(([axis, ...ends]) => [axis.replace(/^[xy]/, "$&axis"), ends.map(Number)]),
    );
    this.presenting?.set(link.has("present"));
  }

  /** Never during a drag. While playing, only if the page has something that follows the round.
   * @param {boolean} playing */
  report(playing) {
    if (playing && (this.reporting || !this.options?.follows)) return;
    clearTimeout(this.reporting);
    const wait = playing ? PLAYING_REPORT_MILLISECONDS : RESTING_REPORT_MILLISECONDS;
    this.reporting = window.setTimeout(() => this.sendView(), wait);
  }

  sendView() {
    const { place, edition } = /** @type {Options} */ (this.options);
    const { plot, wanted } = this.player;
    const ranges = Object.entries(plot.zoom).map((each) => each.flat().join(":"));
    clearTimeout(this.reporting);
    this.reporting = 0;
    this.component.setStateValue("view", {
      ...(wanted === null ? {} : { [place]: wanted === Infinity ? "last" : wanted }),
      ...(this.presenting && { present: Number(this.presenting.isOn) }),
      zoom: ranges.map((range) => `${place}.${range.replace("axis", "")}`).join(),
      hide: [...plot.hidden].map((name) => `${place}.${name}`).join(),
      ...{ edition, at: Date.now() },
    });
  }

  /** One edit is in flight at a time. Of a drag's waiting positions, only the last matters.
   * @param {Edit} edit */
  queue(edit) {
    this.edits = [...this.edits.filter((each) => each.gesture !== edit.gesture), edit];
    if (!this.awaiting) this.sendEdit();
  }

  sendEdit() {
    clearTimeout(this.awaiting);
    const edit = this.edits.shift();
    this.awaiting = edit ? window.setTimeout(() => this.sendEdit(), ANSWER_MILLISECONDS) : 0;
    this.player.root.ariaBusy = String(Boolean(edit));
    if (edit) this.component.setStateValue("edit", edit);
  }

  dispose() {
    clearTimeout(this.reporting);
    clearTimeout(this.awaiting);
    clearTimeout(this.loading);
    this.player.dispose();
    this.listening.abort();
  }
}

/** @param {Component} component */
window.gbvizMount = (component) => {
  const { parentElement } = component;
  const content = new TextDecoder().decode(component.data);
  const split = content.indexOf("\n");
  /** @type {Options} */
  const options = JSON.parse(content.slice(0, split));
  const own = mounted.get(parentElement) ?? new Mounted(component, options);
  mounted.set(parentElement, own);
  own.update(component, options, content.slice(split + 1));
  return () => {
    mounted.delete(parentElement);
    own.dispose();
  };
};
window.dispatchEvent(new Event("gbviz-player"));

/** @param {{setStateValue: (name: string, value: unknown) => void}} loader */
export default function (loader) {
  // Saying so starts a new run, which must not cut short the one that draws the first chart.
  window.addEventListener("gbviz-drawn", () => loader.setStateValue("loaded", true), {
    once: true,
  });
}
