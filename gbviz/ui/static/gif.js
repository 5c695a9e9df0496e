/* A range of rounds as an animated GIF. The browser draws the frames, and the app joins them. */
/* exported GifMaker */

const JOINING_MILLISECONDS = 60_000; // after which the app is not expected to answer
const FOR_A_SLIDE = 1; // its place among a chart's pictures
const GIF_HTML = `
  <input type="number" aria-label="First round of the GIF"> to
  <input type="number" aria-label="Last round of the GIF">
  <button title="These rounds for a slide, at the player's speed">GIF</button><small role="status"></small>`;

/** @typedef {{frames: string[], milliseconds: number}} GifRequest  Frames are PNGs in base64. */
/** @typedef {{most_frames: number, longest_side: number}} GifLimits */
/** @typedef {{file?: string, error?: string}} GifAnswer */

class GifMaker {
  /** Takes the app's answer, while one is awaited. @type {((answer: GifAnswer) => void) | null} */
  onAnswer = null;

  /** @param {Player} player @param {GifLimits} limits
   * @param {(request: GifRequest | null) => void} send */
  constructor(player, limits, send) {
    this.player = player;
    this.limits = limits;
    this.send = send;
    const row = Object.assign(document.createElement("p"), { className: "gbviz-gif" });
    row.innerHTML = GIF_HTML;
    player.downloads.tables.before(row);
    this.ends = [...row.querySelectorAll("input")];
    this.button = /** @type {HTMLButtonElement} */ (row.querySelector("button"));
    this.status = /** @type {HTMLElement} */ (row.querySelector("small"));
    this.button.onclick = async (event) => {
      event.stopPropagation(); // the menu stays open, to show the progress
      this.button.disabled = true;
      await this.make().catch((error) => (this.status.textContent = error.message));
      this.button.disabled = false;
    };
  }

  /** Offers the rounds of the player's chart. An empty box stands for that end. */
  load() {
    const { first, last } = this.player;
    this.ends.forEach((box, i) =>
      Object.assign(box, { min: first, max: last, placeholder: i ? last : first }),
    );
  }

  /** The chosen range, thinned evenly if it is too long. */
  rounds() {
    const { first, last } = this.player;
    const [from, to] = this.ends
      .map((box) => Math.max(first, Math.min(Math.round(+(box.value || box.placeholder)), last)))
      .sort((one, other) => one - other);
    const step = Math.ceil((to - from) / (this.limits.most_frames - 1)) || 1;
    const length = Math.ceil((to - from) / step) + 1;
    return Array.from({ length }, (_, i) => Math.min(from + i * step, to));
  }

  async make() {
    const { downloads, first } = this.player;
    const rounds = this.rounds();
    const words = downloads.nameOf(`${rounds[0]} to ${rounds.at(-1)}`);
    const milliseconds = 1000 / +this.player.choice(".gbviz-speed");
    const shape = downloads.shape.selectedIndex || FOR_A_SLIDE; // half a page is for print
    // All at once, since the chart may be replaced meanwhile. They share their axes.
    const stills = rounds.map((round) => downloads.still(round - first, false, shape));
    const { width, height } = stills[0].layout;
    const scale = this.limits.longest_side / (Math.max(width, height) + 1);
    const frames = [];
    for (const still of stills) {
      this.status.textContent = `Drawing frame ${frames.length + 1} of ${stills.length}…`;
      const url = await Plotly.toImage(still, { format: "png", width, height, scale });
      frames.push(url.split(",")[1]);
    }
    this.status.textContent = "Joining the frames…";
    const { file, error } = await this.joined({ frames, milliseconds });
    if (!file) throw new Error(error);
    save(URL.createObjectURL(new Blob([bytesOf(file)], { type: "image/gif" })), words, "gif");
    const step = rounds[1] - rounds[0];
    this.status.textContent = `Saved ${frames.length} frames${step > 1 ? `, ${step} apart` : ""}.`;
  }

  /** The request stands until it is answered, so a run that is cut short loses nothing.
   * @param {GifRequest} request @returns {Promise<GifAnswer>} */
  async joined(request) {
    this.send(request);
    const answer = await new Promise((resolve) => {
      this.onAnswer = resolve;
      setTimeout(resolve, JOINING_MILLISECONDS, { error: "The app did not answer. Try again." });
    });
    this.onAnswer = null;
    this.send(null);
    return answer;
  }
}
