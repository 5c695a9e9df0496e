/* A page's main chart alone on the screen, enlarged for a projector. */
/* exported Presenting */

const LEAST_WIDTH = 800; // of the chart before it is enlarged, in pixels
const MOST_HEIGHT = 560; // a taller chart scrolls, or its type would stay small
const WORDS_HEIGHT = 175; // of its heading, controls and caption
const CLICKER_KEYS = { PageUp: -1, ArrowUp: -1, PageDown: 1, ArrowDown: 1 };

class Presenting {
  isOn = false;

  /** @param {Player} player @param {() => void} onChange when the viewer starts or ends it
   * @param {AbortSignal} signal */
  constructor(player, onChange, signal) {
    this.player = player;
    this.onChange = onChange;
    this.button = document.createElement("button");
    this.button.className = "gbviz-present";
    this.button.onclick = () => {
      this.choose(!this.isOn);
      // Without it, as on a phone or in a frame, the chart still fills the window.
      if (this.isOn) document.documentElement.requestFullscreen?.().catch(() => {});
    };
    player.part(".gbviz-head").append(this.button);
    window.addEventListener("resize", () => this.fit(), { signal });
    // A full screen keeps Esc to itself.
    const ended = () => this.isOn && !document.fullscreenElement && this.choose(false);
    document.addEventListener("fullscreenchange", ended, { signal });
    document.addEventListener("keydown", (event) => this.pressed(event), { signal });
    signal.addEventListener("abort", () => this.set(false));
  }

  /** @param {boolean} isOn */
  choose(isOn) {
    this.set(isOn);
    this.onChange();
  }

  /** @param {boolean} isOn */
  set(isOn) {
    this.button.textContent = isOn ? "Leave (Esc)" : "Present";
    if (isOn === this.isOn) return;
    this.isOn = isOn;
    this.player.root.classList.toggle("gbviz-presented", isOn);
    document.body.classList.toggle("gbviz-presenting", isOn);
    if (!isOn && document.fullscreenElement) document.exitFullscreen();
    this.fit();
  }

  /** Enlarges everything alike, as far as the chart's own height allows. */
  fit() {
    const { root, plot, chart } = this.player;
    const height = Math.min(chart?.layout.height ?? 0, MOST_HEIGHT) + WORDS_HEIGHT;
    const most = Math.min(innerWidth / LEAST_WIDTH, innerHeight / height);
    root.style.setProperty("--scale", String(Math.max(1, most)));
    plot.fillsHeight = this.isOn;
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    if (!this.isOn) return;
    if (event.key === "Escape") return this.choose(false);
    const step = stepOfKey(event, { ...ARROW_KEYS, ...CLICKER_KEYS });
    if (!step) return;
    event.preventDefault();
    if (this.player.chart?.playback) return this.player.jump(this.player.round + step);
    // A still chart's round, if it has one, is set by a slider on the page.
    /** @type {HTMLInputElement | null} */
    const slider = document.querySelector(".st-key-round input");
    slider?.stepUp(step);
    slider?.dispatchEvent(new Event("input"));
  }
}
