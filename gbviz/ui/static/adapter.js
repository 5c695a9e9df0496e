/* Ties the player to Streamlit. It follows the player's own scripts, in one module. */

const PLAYING_REPORT_MILLISECONDS = 400;
const RESTING_REPORT_MILLISECONDS = 120;
const ANSWER_MILLISECONDS = 1000;

/** @typedef {{parentElement: HTMLElement, data: Uint8Array,
 *   setStateValue: (name: string, value: unknown) => void}} Component */
/** @typedef {{opening: number | null, parameter: string | null, jumps: number, follows: boolean,
 *   edits: boolean}} Options */

/** @type {WeakMap<HTMLElement, Mounted>} */
const mounted = new WeakMap();

class Mounted {
  /** @type {Edit[]} */ edits = [];
  /** @type {Options | null} */ options = null;
  reporting = 0;
  awaiting = 0;

  /** @param {Component} component @param {boolean} edits */
  constructor(component, edits) {
    this.component = component;
    this.player = new Player(component.parentElement, {
      onRound: (round, playing) => this.reportRound(playing),
      onEdit: edits ? (edit) => this.queue(edit) : undefined,
    });
    Object.assign(this.player.root, { player: this.player });
    document.addEventListener("keydown", this.pressed);
  }

  pressed = (/** @type {KeyboardEvent} */ event) => this.player.pressed(event);

  /** @param {Component} component @param {Options} options @param {string} chart */
  update(component, options, chart) {
    // The round is read from the link, so that moving it never sends the chart again.
    if (options.parameter && options.jumps !== this.options?.jumps) {
      const linked = new URLSearchParams(location.search).get(options.parameter);
      this.player.stop();
      this.player.wanted = linked === null ? null : Number(linked);
    }
    Object.assign(this, { component, options });
    this.player.load(chart, options.opening);
    this.sendEdit();
    setTimeout(() => window.dispatchEvent(new Event("gbviz-drawn")));
  }

  /** Never during a drag. While playing, only if the page has something that follows the round.
   * @param {boolean} playing */
  reportRound(playing) {
    if (playing && (this.reporting || !this.options?.follows)) return;
    clearTimeout(this.reporting);
    this.reporting = window.setTimeout(
      () => {
        this.reporting = 0;
        this.component.setStateValue("round", { round: this.player.round, at: Date.now() });
      },
      playing ? PLAYING_REPORT_MILLISECONDS : RESTING_REPORT_MILLISECONDS,
    );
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
    if (edit) this.component.setStateValue("edit", edit);
  }

  dispose() {
    clearTimeout(this.reporting);
    clearTimeout(this.awaiting);
    document.removeEventListener("keydown", this.pressed);
    this.player.dispose();
  }
}

/** @param {Component} component */
export default function (component) {
  const { parentElement } = component;
  const content = new TextDecoder().decode(component.data);
  const split = content.indexOf("\n");
  /** @type {Options} */
  const options = JSON.parse(content.slice(0, split));
  const own = mounted.get(parentElement) ?? new Mounted(component, options.edits);
  mounted.set(parentElement, own);
  const update = () => own.update(component, options, content.slice(split + 1));
  if ("Plotly" in window) update();
  else window.addEventListener("gbviz-plotly", update, { once: true });
  return () => {
    window.removeEventListener("gbviz-plotly", update);
    mounted.delete(parentElement);
    own.dispose();
  };
}
