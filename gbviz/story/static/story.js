/* The story's page: its steps, their controls, and moving between them. build.py has the fields. */
/* exported Story */

/**
 * @typedef {{at: number, values: Record<string, string>, given: string, link: string,
 *   marks: Record<string, Partial<StoryMark>>}} StoryFrame
 * @typedef {{name: string, title: string, text: string, alt: string, formula: string,
 *   control: string, shows: string, play: boolean, question: string, choices: string[],
 *   right: number | null, best: number | null, verdict: string, leads_on: boolean, code: number[],
 *   data: string, script: string, panels: StoryPanel[], marks: Record<string, StoryMark>,
 *   frames: StoryFrame[], opening: number, drag: string, drag_panel: number}} StoryStep
 * @typedef {object} StoryHost What the app or the site provides.
 * @property {{title: string, optional: boolean, length: number}[]} chapters
 * @property {string} textbook
 * @property {(index: number) => Promise<StoryStep[]>} load Gets a chapter's steps.
 * @property {string | null} app The dashboard's address, if there is one.
 */

const STEP_MILLISECONDS = 900;
const PLAY_MILLISECONDS = 320;
const FEW_FRAMES = 12; // with more, neighbours differ too little to need a move between them
const CLOSE_TO_BEST = 1.02; // times the least error
const VERDICTS = {
  right: '<b class="residual">✓ You got it.</b>',
  close: '<b class="residual">Very close.</b>',
  wrong: '<b class="outlier">Not quite.</b>',
};
const FIRST_CHALLENGE = "?challenge=ten_rounds";
const LOCAL_APP = "http://127.0.0.1:8501/";

const STORY_PAGE = `
<nav class="top" aria-label="Chapters">
  <select aria-label="Chapter"></select>
  <div class="progress" aria-hidden="true"></div>
</nav>
<div class="card">
  <p class="failure" role="alert" hidden>That chapter did not load. Check your connection, and try again.</p>
  <div class="words" aria-live="polite">Getting ready…</div>
</div>
<figure>
  <div class="legend" aria-hidden="true"></div>
  <svg class="drawing" role="img"></svg>
  <div class="control">
    <button class="play">Play</button>
    <label for="story-slider"></label>
    <input id="story-slider" type="range" min="0">
    <span class="shows" aria-hidden="true"></span>
  </div>
</figure>
<nav class="turn" aria-label="Steps">
  <button class="back">Back</button>
  <button class="next primary"></button>
  <span class="count"></span>
</nav>
<div class="more">
  <button class="show-code">Show the code</button>
  <a class="open" target="_blank">Experiment with this step</a>
</div>
<dialog class="code" aria-label="The code">
  <form method="dialog">
    <a class="button primary">Download as a script</a>
    <span>It holds this step’s data, and prints its numbers.</span>
    <button>Close</button>
  </form>
  <div>
    <section><h2>textbook.py, with this step’s lines marked</h2><pre tabindex="0"><code></code></pre></section>
    <section><h2>This step</h2><pre tabindex="0"><code></code></pre></section>
  </div>
</dialog>
<dialog class="start" aria-label="Start the dashboard">
  <h2>The dashboard runs on your computer</h2>
  <p>In a clone of gbviz, start it with:</p>
  <pre>make run</pre>
  <form method="dialog">
    <a class="button primary" target="_blank">Then open it here</a>
    <button>Close</button>
  </form>
</dialog>`;

/** Puts a frame's numbers in place of each $name.
 * @param {string} template @param {StoryFrame} frame */
function filledIn(template, frame) {
  return template.replace(/\$(\w+)/g, (_, name) => frame.values[name]);
}

/** As `filledIn`, for HTML whose numbers can change in place. @param {string} html */
function withSlots(html) {
  return html
    .replace(/>\$(\w+)<\/mn>/g, ' data-value="$1"></mn>')
    .replace(/\$(\w+)/g, '<span data-value="$1"></span>');
}

class Story {
  /** @param {HTMLElement} root @param {StoryHost} host */
  constructor(root, host) {
    this.root = root;
    this.host = host;
    root.classList.add("story");
    root.innerHTML = STORY_PAGE;
    /** For each step, its chapter and its place there. */
    this.places = host.chapters.flatMap(({ length }, chapter) =>
      Array.from({ length }, (_, place) => ({ chapter, place })),
    );
    /** @type {Promise<StoryStep[] | void>[]} */
    this.loaded = [];
    /** What to say of the reader's answer, by the step that follows it. @type {string[]} */
    this.verdicts = [];
    this.drawing = new Drawing(this.part(".drawing"));
    /** @type {StoryStep} */
    this.step;
    this.index = this.wanted = this.position = this.timer = 0;
    this.listChapters();
    this.go(Math.trunc(Number(new URLSearchParams(location.search).get("step")) || 1) - 1).then(
      () => this.listen(),
    );
  }

  /** @param {string} selector @returns {any} */
  part(selector) {
    return this.root.querySelector(selector);
  }

  get frame() {
    return this.step.frames[this.position];
  }

  listChapters() {
    this.host.chapters.forEach(({ title, optional, length }, chapter) => {
      const first = this.places.findIndex((each) => each.chapter === chapter);
      const name = optional ? `Optional: ${title}` : `${chapter + 1}. ${title}`;
      this.part("select").add(new Option(name, `${first}`));
      const kind = optional ? "optional" : "";
      this.part(".progress").innerHTML +=
        `<span class="${kind}">${"<i></i>".repeat(length)}</span>`;
    });
  }

  listen() {
    const svg = this.part(".drawing");
    this.part("select").onchange = () => this.go(Number(this.part("select").value));
    this.part(".back").onclick = () => this.go(this.index - 1);
    this.part(".next").onclick = () => this.go(this.index + 1);
    this.part(".play").onclick = () => (this.timer ? this.pause() : this.play());
    this.part("input").oninput = () => this.choose(this.part("input").valueAsNumber);
    this.part(".show-code").onclick = () =>
      showCode(this.part(".code"), this.host.textbook, this.step, this.frame);
    svg.onpointerdown = svg.onpointermove = (/** @type {PointerEvent} */ event) => this.drag(event);
    this.root.onclick = (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      if (target.dataset.choice) this.answer(Number(target.dataset.choice));
      if (target.matches(".open") && this.host.app === null) {
        event.preventDefault();
        this.part(".start a").href = target.getAttribute("href");
        this.part(".start").showModal();
      }
    };
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (!this.root.isConnected) return document.removeEventListener("keydown", onKey);
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = /** @type {Element} */ (event.composedPath()[0]).closest("input, dialog");
      if (!move || isTaken || event.altKey || event.metaKey) return;
      event.preventDefault(); // or the list of chapters would move too, while it has the focus
      this.go(this.index + move);
    };
    document.addEventListener("keydown", onKey);
    new ResizeObserver(() => this.step && !this.drawing.fits() && this.draw(0)).observe(svg);
  }

  /** A chapter's steps. One that fails to load gives nothing, and can be asked for again.
   * @param {number} chapter */
  load(chapter) {
    const forget = () => void delete this.loaded[chapter];
    return (this.loaded[chapter] ??= this.host.load(chapter).catch(forget));
  }

  /** Shows a step, counted from 0. @param {number} wanted */
  async go(wanted) {
    const index = Math.min(Math.max(wanted, 0), this.places.length - 1);
    if (this.step && index === this.index && index === this.wanted) return;
    if (index === this.index + 1) this.judgeDrag();
    const { chapter, place } = this.places[index];
    this.pause();
    this.wanted = index;
    this.root.ariaBusy = "true";
    const steps = await this.load(chapter);
    if (index !== this.wanted) return; // the reader has moved on meanwhile
    this.root.ariaBusy = "false";
    this.part(".failure").hidden = Boolean(steps);
    if (!steps) return;

    const isFirst = !this.step;
    this.index = index;
    this.step = steps[place];
    this.position = this.step.opening;
    this.hasMoved = false;
    this.showPlace();
    this.showWords();
    this.draw(isFirst ? 0 : STEP_MILLISECONDS);
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
    history.replaceState(history.state, "", `?step=${index + 1}`);
    if (chapter + 1 < this.host.chapters.length) this.load(chapter + 1);
  }

  showPlace() {
    const { chapter } = this.places[this.index];
    const mainLine = this.places.filter(
      (each) => !this.host.chapters[each.chapter].optional,
    ).length;
    this.part("select").selectedIndex = chapter;
    this.root.querySelectorAll(".progress i").forEach((bar, index) => {
      bar.classList.toggle("done", index <= this.index);
    });
    this.part(".count").textContent =
      `${this.index + 1} of ${this.index < mainLine ? mainLine : this.places.length}`;
    this.part(".back").disabled = this.index === 0;
    this.part(".next").disabled = this.index === this.places.length - 1;
    this.part(".next").textContent = this.step.question ? "Show me" : "Next";
  }

  showWords() {
    const { step } = this;
    const choices = step.choices.map(
      (text, index) => `<button data-choice="${index}">${text}</button>`,
    );
    const parts = [
      this.verdicts[this.index] && `<p class="verdict">${this.verdicts[this.index]}</p>`,
      `<h1>${step.title}</h1>`,
      step.text,
      step.formula,
      step.question && `<div class="ask"><p>${step.question}</p>${choices.join("")}</div>`,
      step.leads_on &&
        `<a class="open button" target="_blank" data-link="${FIRST_CHALLENGE}">Try the challenges</a>
         <a class="open button" target="_blank">Open the dashboard</a>`,
    ];
    this.part(".words").innerHTML = withSlots(parts.filter(Boolean).join(""));
    this.part(".control").classList.toggle("unused", !step.control);
    this.part(".control label").textContent = step.control;
    this.part(".play").hidden = !step.play;
    this.part("input").max = step.frames.length - 1;
    this.part("input").style.maxWidth = `${step.frames.length * 80}px`;
    this.part(".drawing").dataset.drag = step.drag;
    const named = Object.values(this.marks()).filter((mark) => mark.name);
    this.part(".legend").innerHTML = named
      .map((mark) => `<span>${swatchOf(mark)}${mark.name}</span>`)
      .join("");
  }

  /** The frame's marks in full: what the step's frames share, and what is its own. */
  marks() {
    const entries = Object.entries(this.frame.marks).map(([key, own]) => {
      const mark = { ...this.step.marks[key], ...own };
      return /** @type {const} */ ([key, { ...mark, text: filledIn(mark.text, this.frame) }]);
    });
    return Object.fromEntries(entries);
  }

  /** Shows all that depends on the control. @param {number} milliseconds */
  draw(milliseconds) {
    const { step, frame } = this;
    this.drawing.show(step.panels, this.marks(), milliseconds); // first, since it measures the page
    for (const slot of this.root.querySelectorAll("[data-value]")) {
      slot.textContent = frame.values[slot.getAttribute("data-value") ?? ""];
    }
    for (const link of this.root.querySelectorAll(".open")) {
      const place = link.getAttribute("data-link") ?? frame.link;
      link.setAttribute("href", (this.host.app ?? LOCAL_APP) + place);
    }
    this.part("input").value = this.position;
    this.part("input").ariaValueText = this.part(".shows").textContent = filledIn(
      step.shows,
      frame,
    );
    this.part(".drawing").ariaLabel = filledIn(step.alt, frame);
  }

  /** The reader moves the control. @param {number} position */
  choose(position) {
    this.pause();
    this.hasMoved = true;
    if (this.step.verdict) this.part(".next").textContent = "Check";
    if (position === this.position) return;
    this.position = position;
    this.draw(this.step.frames.length <= FEW_FRAMES ? PLAY_MILLISECONDS : 0);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const { drag, drag_panel, frames } = this.step;
    const svg = this.part(".drawing");
    if (drag && event.type === "pointerdown") svg.setPointerCapture(event.pointerId);
    if (!drag || !svg.hasPointerCapture(event.pointerId)) return;
    const value = this.drawing.valueAt(event, drag, drag_panel);
    const distances = frames.map((frame) => Math.abs(frame.at - value));
    this.choose(distances.indexOf(Math.min(...distances)));
  }

  /** A question that is answered by a drag counts as skipped unless the control was moved. */
  judgeDrag() {
    if (!this.hasMoved || !this.step.verdict) return;
    const { step, frame } = this;
    const best = step.frames[step.best ?? 0];
    const isClose = Number(frame.values.error) < CLOSE_TO_BEST * Number(best.values.error);
    const remark = `${isClose ? VERDICTS.close : VERDICTS.wrong} ${filledIn(step.verdict, frame)}`;
    this.verdicts[this.index + 1] = frame === best ? VERDICTS.right : remark;
  }

  /** @param {number} choice */
  answer(choice) {
    const wrong = `${VERDICTS.wrong} You said “${filledIn(this.step.choices[choice], this.frame)}”.`;
    this.verdicts[this.index + 1] = choice === this.step.right ? VERDICTS.right : wrong;
    this.part(".next").focus({ preventScroll: true }); // the choice that has it is about to go
    this.go(this.index + 1);
  }

  play() {
    this.position = 0;
    this.draw(PLAY_MILLISECONDS);
    this.part(".play").textContent = "Pause";
    this.timer = window.setInterval(() => {
      this.position += 1;
      this.draw(PLAY_MILLISECONDS);
      if (this.position === this.step.frames.length - 1) this.pause();
    }, 1.25 * PLAY_MILLISECONDS);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    this.part(".play").textContent = "Play";
  }
}
