/* Draws a frame's marks as SVG, and moves each from where it was. figure.py has the fields. */
/* exported Drawing, swatchOf */

/**
 * @typedef {{title: string, x_title: string, x_range: number[], y_range: number[], height: number}} StoryPanel
 * @typedef {{shape: string, style: string, x: number[], y: number[], size: number[], panel: number,
 *   name: string, text: string, origin: string}} StoryMark
 * @typedef {{shape: string, style: string, points: number[][], text?: string, origin?: string}} Placed
 *   A mark in pixels. Each point is [x, y, radius].
 * @typedef {StoryPanel & {left: number, right: number, top: number, bottom: number}} PanelBox
 */

const PANEL_MARGIN = { left: 38, right: 14, top: 32, bottom: 46 };

/** @type {(x: number, y: number, r: number) => string} */
const circlePath = (x, y, r) =>
  `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;

/** For each shape, the part of its path that a point adds.
 * @type {Record<string, (point: number[], index: number, all: number[][]) => string>} */
const SHAPE_PATHS = {
  dots: ([x, y, r]) => circlePath(x, y, r),
  rings: ([x, y, r]) => circlePath(x, y, r),
  squares: ([x, y, r]) => `M${x - r},${y - r}h${2 * r}v${2 * r}h${-2 * r}z`,
  diamonds: ([x, y, r]) => `M${x - r},${y}l${r},${-r}l${r},${r}l${-r},${r}z`,
  line: ([x, y], index) => `${index ? "L" : "M"}${x},${y}`,
  sticks: ([x, y], index) => `${index % 2 ? "L" : "M"}${x},${y}`,
  boxes: ([x, y], index, all) => (index % 2 ? `H${x}V${y}H${all[index - 1][0]}z` : `M${x},${y}`),
};

/** Round numbers within a range, about `count` of them.
 * @param {number[]} range @param {number} count */
function roundTicks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((lead) => lead * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(6)));
}

/** Maps a value from one range to another.
 * @param {number} value @param {number[]} from @param {number[]} to */
function rescaled(value, [low, high], [start, end]) {
  return start + ((value - low) / (high - low)) * (end - start);
}

/** Sets an attribute only if it differs, since even the same value has the browser draw again.
 * @param {Element | null} node @param {string} name @param {string} value */
function update(node, name, value) {
  if (node?.getAttribute(name) !== value) node?.setAttribute(name, value);
}

/** A legend's sample of a mark. @param {StoryMark} mark */
function swatchOf({ shape, style }) {
  const points = {
    line: [[1, 7], [21, 7]],
    sticks: [[11, 0], [11, 14]],
    boxes: [[2, 1], [20, 13]],
  }[shape] ?? [[11, 7, shape === "diamonds" ? 6 : 4.5]]; // prettier-ignore
  const path = points.map(SHAPE_PATHS[shape]).join("");
  return `<svg width="22" height="14"><path class="${shape} ${style}" d="${path}"/></svg>`;
}

class Drawing {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    /** What is on screen, by key. @type {Map<string, {node: SVGElement, points: number[][]}>} */
    this.shown = new Map();
    /** @type {PanelBox[]} */
    this.boxes = [];
    this.width = this.height = this.animation = 0;
  }

  /** Whether the SVG still has the size for which it was drawn. */
  fits() {
    const { width, height } = this.svg.getBoundingClientRect();
    return width === this.width && height === this.height;
  }

  /** @param {StoryPanel[]} panels @param {Record<string, StoryMark>} marks @param {number} milliseconds */
  show(panels, marks, milliseconds) {
    this.layOut(panels);
    const radius = Math.min(5, Math.max(2.8, this.width / 165));
    const placed = new Map(this.boxes.flatMap((box, index) => this.axes(box, index)));
    for (const [key, mark] of Object.entries(marks)) {
      const points = mark.x.map((x, index) => [
        ...this.pixel(this.boxes[mark.panel], x, mark.y[index]),
        radius * (mark.size[index] ?? mark.size[0]),
      ]);
      placed.set(key, { ...mark, points });
    }
    this.moveTo(placed, matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : milliseconds);
  }

  /** The value on a panel's axis that lies under the pointer.
   * @param {PointerEvent} event @param {string} axis @param {number} panel */
  valueAt(event, axis, panel) {
    const box = this.boxes[panel];
    const { left, top } = this.svg.getBoundingClientRect();
    if (axis === "x") return rescaled(event.clientX - left, [box.left, box.right], box.x_range);
    return rescaled(event.clientY - top, [box.bottom, box.top], box.y_range);
  }

  /** @param {StoryPanel[]} panels */
  layOut(panels) {
    const { width, height } = this.svg.getBoundingClientRect();
    const total = panels.reduce((sum, panel) => sum + panel.height, 0);
    const { left, right, top, bottom } = PANEL_MARGIN;
    let edge = 0;
    [this.width, this.height] = [width, height];
    this.boxes = panels.map((panel, index) => {
      const start = edge;
      edge += (height * panel.height) / total;
      // A panel leaves its x axis to the one below, if that is the same.
      const isShared = !panel.x_title || panel.x_title === panels[index + 1]?.x_title;
      const end = edge - (isShared ? bottom / 3 : bottom);
      return { ...panel, left, right: width - right, top: start + top, bottom: end };
    });
  }

  /** What lies beyond a panel is held at its edge.
   * @param {PanelBox} box @param {number} x @param {number} y */
  pixel(box, x, y) {
    const within = Math.min(Math.max(y, box.y_range[0]), box.y_range[1]);
    return [
      rescaled(x, box.x_range, [box.left, box.right]),
      rescaled(within, box.y_range, [box.bottom, box.top]),
    ];
  }

  /** A panel's title, grid and ticks. @param {PanelBox} box @param {number} index */
  axes(box, index) {
    /** @type {[string, Placed][]} */
    const parts = [];
    /** @type {(key: string, style: string, x: number, y: number, text: string) => void} */
    const label = (key, style, x, y, text) => {
      parts.push([`${index} ${key}`, { shape: "label", style, points: [[x, y]], text }]);
    };
    label(box.title, "title", 2, box.top - 20, box.title);
    if (!box.x_title) return parts;
    for (const tick of roundTicks(
      box.y_range,
      Math.min(7, Math.max(3.3, (box.bottom - box.top) / 34)),
    )) {
      const y = this.pixel(box, 0, tick)[1];
      const points = [box.left, box.right].map((x) => [x, y]);
      parts.push([
        `${index} grid ${tick}`,
        { shape: "line", style: tick ? "grid" : "zero", points },
      ]);
      label(`y ${tick}`, "tick end", box.left - 8, y, `${tick}`.replace("-", "−"));
    }
    if (box.x_title === this.boxes[index + 1]?.x_title) return parts;
    for (const tick of roundTicks(box.x_range, 7)) {
      const x = this.pixel(box, tick, 0)[0];
      label(`x ${tick}`, "tick", x, box.bottom + 13, `${tick}`.replace("-", "−"));
    }
    label(box.x_title, "axis", (box.left + box.right) / 2, box.bottom + 30, box.x_title);
    return parts;
  }

  /** @param {Map<string, Placed>} placed @param {number} milliseconds */
  moveTo(placed, milliseconds) {
    const before = new Map([...this.shown].map(([key, { points }]) => [key, points]));
    for (const [key, { node }] of this.shown) {
      if (placed.has(key)) continue;
      this.shown.delete(key);
      node.animate({ opacity: 0 }, milliseconds / 3).onfinish = () => node.remove();
    }
    const moves = [...placed].map(([key, mark], order) => {
      const shown = this.shown.get(key) ?? { node: this.newNode(mark), points: mark.points };
      const start = before.get(key) ?? before.get(mark.origin ?? "");
      const canMove = start?.length === mark.points.length && !mark.style.includes("still");
      update(shown.node, "class", `${mark.shape} ${mark.style}`);
      const inItsPlace = this.svg.children[order];
      if (inItsPlace !== shown.node) this.svg.insertBefore(shown.node, inItsPlace ?? null);
      this.shown.set(key, shown);
      const fadesIn = !before.has(key) && !canMove;
      return { shown, mark, fadesIn, start: canMove ? start : mark.points };
    });

    const began = performance.now();
    const paint = () => {
      const time = milliseconds ? Math.min(1, (performance.now() - began) / milliseconds) : 1;
      const eased = time * time * (3 - 2 * time);
      for (const { shown, mark, fadesIn, start } of moves) {
        const opacity = fadesIn ? Math.max(0, 2 * time - 1) : 1; // once the rest is nearly there
        update(shown.node, "style", `fill-opacity: ${opacity}; stroke-opacity: ${opacity}`);
        shown.points = mark.points.map((point, index) =>
          point.map((end, axis) => rescaled(eased, [0, 1], [start[index][axis], end])),
        );
        this.paint(shown.node, mark, shown.points);
      }
      if (time < 1) this.animation = requestAnimationFrame(paint);
    };
    cancelAnimationFrame(this.animation);
    paint();
  }

  /** @param {Placed} mark */
  newNode({ shape }) {
    const node = document.createElementNS(
      "http://www.w3.org/2000/svg",
      shape in SHAPE_PATHS ? "path" : "g",
    );
    if (shape === "label") node.innerHTML = "<text></text>";
    if (shape === "node") node.innerHTML = '<rect y="-14" height="28" rx="8"/><text></text>';
    return node;
  }

  /** @param {SVGElement} node @param {Placed} mark @param {number[][]} points */
  paint(node, { shape, text = "" }, points) {
    if (shape in SHAPE_PATHS) return update(node, "d", points.map(SHAPE_PATHS[shape]).join(""));
    const half = shape === "node" ? 10 + 4 * text.length : 0;
    const x = Math.min(Math.max(points[0][0], half + 1), this.width - half - 1);
    update(node, "transform", `translate(${x},${points[0][1]})`);
    update(node.querySelector("rect"), "x", `${-half}`);
    update(node.querySelector("rect"), "width", `${2 * half}`);
    const words = /** @type {Element} */ (node.lastElementChild);
    if (words.textContent !== text) words.textContent = text;
  }
}
