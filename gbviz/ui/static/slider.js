/* A slider that reports while it is held. Only so many reports are in flight, and the newest
 * value waits for an answer. A release does not wait, so that no later click can overtake it. */

const PATIENCE_MILLISECONDS = 900; // after which the charts are dimmed, being out of date
const RESTING_MILLISECONDS = 350; // of a held slider, after which the rest of the page catches up
const SLIDER_HTML = `<label></label><button type="button">?</button><p role="tooltip"></p>
  <span aria-hidden="true"></span><input type="range">`;

/** @typedef {{name: string, label: string, help: string, steps: [number | string, string][],
 *   at: number, edition: number, disabled?: boolean, in_flight: number}} SliderData */
/** @typedef {{parentElement: HTMLElement & {slider?: Slider}, key: string, data: SliderData}}
 *   SliderComponent */

const reports = (window.gbvizReports ??= new Map());
let lastNumber = 0;

class Slider {
  /** The step that the app has been told of. */
  told = { at: 0, passing: false };
  /** The numbers of the reports that it has yet to answer. @type {number[]} */
  awaited = [];
  gesture = { isHeld: false, hasReported: false };
  isOverdue = false;
  timer = 0;

  /** @param {SliderComponent} component */
  constructor(component) {
    this.component = component;
    this.data = component.data;
    this.root = component.parentElement.appendChild(document.createElement("div"));
    Object.assign(this.root, { className: "gbviz-slider", innerHTML: SLIDER_HTML });
    const [label, , help] = this.root.children;
    const input = (this.input = /** @type {HTMLInputElement} */ (this.root.lastChild));
    label.setAttribute("for", (input.id = component.key));
    input.setAttribute("aria-describedby", (help.id = `${component.key}-help`));
    input.oninput = () => this.update();
    input.onpointerdown = ({ button }) =>
      this.update({ isHeld: !button && !input.disabled, hasReported: false });
    input.onkeydown = ({ repeat }) => this.update({ isHeld: repeat });
    for (const end of ["mouseup", "touchend", "touchcancel", "keyup", "blur"])
      input.addEventListener(end, () => this.update({ isHeld: false }));
    window.addEventListener("gbviz-answer", this.answered);
  }

  answered = (/** @type {any} */ { detail }) => {
    if (!this.awaited.some((number) => number <= detail)) return;
    this.awaited = this.awaited.filter((number) => number > detail);
    this.isOverdue = false;
    if (!this.awaited.length) {
      clearTimeout(this.timer);
      const rest = () => this.told.passing && this.report(this.told.at, false);
      this.timer = window.setTimeout(rest, RESTING_MILLISECONDS);
    }
    this.update();
  };

  /** Reports the value if it is new and may be sent. @param {Partial<Slider["gesture"]>} [change] */
  update(change) {
    const { isHeld, hasReported } = Object.assign(this.gesture, change);
    const [at, told] = [this.input.valueAsNumber, this.told];
    const isFree = this.awaited.length < this.data.in_flight;
    // A gesture's first report may be its only one, so it is never a passing one.
    if (isHeld ? at !== told.at && isFree : at !== told.at || told.passing)
      this.report(at, isHeld && hasReported);
    this.show();
    if (!isHeld && !this.awaited.length) window.dispatchEvent(new Event("gbviz-released"));
  }

  /** @param {number} at @param {boolean} passing */
  report(at, passing) {
    const { name, steps, edition, in_flight } = this.data;
    const number = (lastNumber = Math.max(lastNumber + 1, Date.now()));
    this.told = { at, passing };
    this.awaited.push(number);
    this.gesture.hasReported = true;
    reports.set(name, { name, value: steps[at][0], edition, number, passing });
    window.dispatchEvent(new Event("gbviz-report"));
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.isOverdue = in_flight > 0;
      this.show();
    }, PATIENCE_MILLISECONDS);
  }

  /** What the app sends is behind the hand, so it shows only when both have come to rest. */
  show() {
    const { root, input, told, gesture } = this;
    const [label, button, help, shown] = root.children;
    if (!gesture.isHeld && !this.awaited.length) {
      const own = (this.data = this.component.data);
      told.at = stepOf(own);
      Object.assign(input, { max: own.steps.length - 1, value: told.at, disabled: own.disabled });
      [label.textContent, help.textContent] = [own.label, own.help];
      button.ariaLabel = `Help for ${own.label}`;
    }
    const [at, { in_flight, steps }] = [input.valueAsNumber, this.data];
    shown.textContent = input.ariaValueText = steps[at][1];
    root.style.setProperty("--share", `${at / (steps.length - 1)}`);
    root.classList.toggle("gbviz-held", gesture.isHeld);
    root.classList.toggle("gbviz-dimming", this.isOverdue || (at !== told.at && !in_flight));
    markPage();
  }
}

/** A refit does not send the slider again. Within an edition, its own last report is the truth.
 * @param {SliderData} data */
function stepOf({ name, steps, at, edition }) {
  const report = reports.get(name);
  if (report?.edition !== edition) reports.delete(name);
  const reported = steps.findIndex(([value]) => value === reports.get(name)?.value);
  return reported < 0 ? at : reported;
}

/** Tells the page's styles what any slider is doing. */
function markPage() {
  const { classList } = document.body;
  classList.toggle("gbviz-dim", Boolean(document.querySelector(".gbviz-dimming")));
  classList.toggle("gbviz-dragging", Boolean(document.querySelector(".gbviz-held")));
}

/** @param {SliderComponent} component */
export default function (component) {
  const slider = (component.parentElement.slider ??= new Slider(component));
  Object.assign(slider, { component }).show();
  return () => {
    // One that vanishes in mid-drag is let go, or the page would wait for its next value.
    if (slider.told.passing) slider.report(slider.told.at, false);
    clearTimeout(slider.timer);
    window.removeEventListener("gbviz-answer", slider.answered);
    markPage();
  };
}
