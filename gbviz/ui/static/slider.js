/* A slider that reports while it is held. One report is in flight, and the newest value waits for
 * its answer. A release does not wait, so that no later click can overtake it. */

const PATIENCE_MILLISECONDS = 900; // after which a fit is too slow to follow
const SLIDER_HTML = `<label></label><button type="button">?</button><p role="tooltip"></p>
  <span aria-hidden="true"></span><input type="range">`;

/** @typedef {{label: string, help: string, steps: [number | string, string][], at: number,
 *   edition: number, disabled?: boolean, follows: boolean}} Ladder */
/** @typedef {{parentElement: HTMLElement & {slider?: Slider}, key: string, data: Ladder,
 *   setStateValue: (name: string, value: unknown) => void}} SliderComponent */

class Slider {
  static reports = 0;
  /** The step that the app has been told of, and the report that it has yet to answer. */
  told = { at: 0, awaited: 0, passing: false };
  gesture = { isHeld: false, isSlow: false, hasReported: false };

  /** @param {SliderComponent} component */
  constructor(component) {
    this.component = component;
    this.ladder = component.data;
    this.root = component.parentElement.appendChild(document.createElement("div"));
    Object.assign(this.root, { className: "gbviz-slider", innerHTML: SLIDER_HTML });
    const [label, , help] = this.root.children;
    const input = (this.input = /** @type {HTMLInputElement} */ (this.root.lastChild));
    label.setAttribute("for", (input.id = component.key));
    input.setAttribute("aria-describedby", (help.id = `${component.key}-help`));
    input.oninput = () => this.heed();
    input.onpointerdown = ({ button }) =>
      this.heed({ isHeld: !button && !input.disabled, hasReported: false });
    input.onkeydown = ({ repeat }) => this.heed({ isHeld: repeat });
    for (const end of ["mouseup", "touchend", "touchcancel", "keyup", "blur"])
      input.addEventListener(end, () => this.heed({ isHeld: false }));
    window.addEventListener("gbviz-answer", this.answered);
  }

  answered = (/** @type {any} */ { detail }) => {
    if (!this.told.awaited || detail < this.told.awaited) return;
    this.told.awaited = 0;
    this.heed();
  };

  /** @param {Partial<Slider["gesture"]>} [change] */
  heed(change) {
    const { isHeld, isSlow, hasReported } = Object.assign(this.gesture, change);
    const [at, { follows, steps, edition }, told] = [
      this.input.valueAsNumber,
      this.ladder,
      this.told,
    ];
    const isFree = follows && !isSlow && !told.awaited;
    if (isHeld ? at !== told.at && isFree : at !== told.at || told.passing) {
      // A gesture's first report may be its only one. Later ones get only the page redrawn.
      const [number, passing] = [++Slider.reports, isHeld && hasReported];
      this.told = { at, awaited: number, passing };
      this.gesture.hasReported = true;
      this.component.setStateValue("moved", { value: steps[at][0], edition, number, passing });
      const check = () => this.told.awaited === number && this.heed({ isSlow: follows });
      setTimeout(check, PATIENCE_MILLISECONDS);
    }
    this.show();
  }

  /** What the app sends is behind the hand, so it shows only when both have come to rest. */
  show() {
    const { root, input, told, gesture } = this;
    const [label, button, help, shown] = root.children;
    if (!gesture.isHeld && !told.awaited) {
      const own = (this.ladder = this.component.data);
      Object.assign(input, { max: own.steps.length - 1, value: own.at, disabled: own.disabled });
      [told.at, gesture.isSlow] = [own.at, false];
      [label.textContent, help.textContent] = [own.label, own.help];
      button.ariaLabel = `Help for ${own.label}`;
    }
    const [at, { follows, steps }] = [input.valueAsNumber, this.ladder];
    shown.textContent = input.ariaValueText = steps[at][1];
    root.style.setProperty("--share", `${at / (steps.length - 1)}`);
    root.classList.toggle("gbviz-held", gesture.isHeld);
    root.classList.toggle("gbviz-dimming", gesture.isSlow || (at !== told.at && !follows));
    dim();
  }
}

const dim = () =>
  document.body.classList.toggle("gbviz-dim", Boolean(document.querySelector(".gbviz-dimming")));

/** @param {SliderComponent} component */
export default function (component) {
  const slider = (component.parentElement.slider ??= new Slider(component));
  Object.assign(slider, { component }).show();
  return () => {
    window.removeEventListener("gbviz-answer", slider.answered);
    dim();
  };
}
