/* The pointer on the plot: dragging, flipping or adding a point, and jumping to a round. */
/* exported watchPointer */

/**
 * @typedef {{gesture: number, y?: number, row?: number, x?: number}} Edit
 *   A `row` moved to `y` or else flipped, or a point added at `x`, `y`. One drag is one gesture.
 */

const GRAB_PIXELS = 9;
const CLICK_PIXELS = 4;
const DOUBLE_CLICK_MILLISECONDS = 250;
const OPEN_MENU = "[aria-haspopup][aria-expanded=true], .gbviz-save[open]";

/** Presses that close a menu, and do nothing else. It may be gone before they reach the plot. */
const closing = new WeakSet();
addEventListener(
  "pointerdown",
  (down) => {
    if (document.querySelector(OPEN_MENU)) closing.add(down);
    const menu = document.querySelector(".gbviz-save[open]");
    if (!menu?.contains(/** @type {Node} */ (down.target))) menu?.removeAttribute("open");
  },
  true,
);

/** @param {Plot} plot @param {(round: number) => void} onJump @param {(edit: Edit) => void} [onEdit] */
function watchPointer(plot, onJump, onEdit) {
  const editable = () =>
    onEdit && drawnLayout(plot.graph) ? plot.chart?.playback?.editable : null;
  /** A click that adds a point unless a second one follows on the same spot. */
  let adding = { timer: 0, x: NaN, y: NaN };

  /** @param {MouseEvent} event */
  function target(event) {
    const points = editable();
    const axis = points?.axes.find((each) => plot.locate(event, each).inside);
    if (!points || !axis) return null;
    const { panel, x, y } = plot.locate(event, axis);
    let [row, least] = [-1, GRAB_PIXELS];
    points.rows.forEach((each, i) => {
      const distance = Math.hypot(panel.x.c2p(points.x[i]) - x, panel.y.c2p(points.y[i]) - y);
      if (distance < least) [row, least] = [each, distance];
    });
    return { axis, row, x: panel.x.p2c(x), y: panel.y.p2c(y) };
  }

  /** Whether any point is drawn there, such as a held-out one. @param {MouseEvent} event @param {string} axis */
  function isTaken(event, axis) {
    const { panel, x, y } = plot.locate(event, axis);
    const isNear = (/** @type {number} */ across, /** @type {number} */ up) =>
      Math.hypot(panel.x.c2p(across) - x, panel.y.c2p(up) - y) < GRAB_PIXELS;
    return plot
      .traces()
      .filter((trace) => trace.xaxis === axis && trace.mode === "markers" && trace.visible === true)
      .some((trace) => Array.from(trace.x).some((across, i) => isNear(across, trace.y[i])));
  }

  /** @param {PointerEvent} down @param {string} axis @param {number} row */
  function drag(down, axis, row) {
    down.preventDefault(); // or plotly would start a zoom box
    const ghost = document.body.appendChild(document.createElement("div"));
    ghost.className = "gbviz-ghost";
    const gesture = Date.now();
    let hasMoved = false;
    plot.holdAxes(true);
    /** @param {PointerEvent} event */
    const move = (event) => {
      hasMoved ||= Math.abs(event.clientY - down.clientY) >= CLICK_PIXELS;
      if (!hasMoved) return;
      ghost.style.cssText = `display: block; left: ${down.clientX}px; top: ${event.clientY}px`;
      const { panel, y } = plot.locate(event, axis);
      onEdit?.({ gesture, row, y: panel.y.p2c(y) });
    };
    follow(move, () => {
      ghost.remove();
      plot.holdAxes(false);
      plot.draw();
    });
  }

  /** @param {PointerEvent} down */
  function press(down) {
    if (down.button || !drawnLayout(plot.graph) || closing.has(down)) return;
    const distance = Math.hypot(down.clientX - adding.x, down.clientY - adding.y);
    const isSecondClick = adding.timer && distance < GRAB_PIXELS;
    if (isSecondClick) clearTimeout(adding.timer);
    adding.timer = 0;
    const hit = target(down);
    if (hit && hit.row >= 0 && !editable()?.flips) return drag(down, hit.axis, hit.row);
    const jumpAxis = plot.chart?.playback?.jump_axis;
    follow(
      () => {},
      (up) => {
        const travel = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
        if (up.type !== "pointerup" || travel >= CLICK_PIXELS) return;
        const place = jumpAxis ? plot.locate(up, jumpAxis) : null;
        if (place?.inside) onJump(Math.round(place.panel.x.p2c(place.x)));
        else if (hit && hit.row >= 0) onEdit?.({ gesture: Date.now(), row: hit.row });
        else if (hit && isSecondClick) plot.resetZoom();
        else if (hit && !isTaken(down, hit.axis)) {
          const click = (adding = { timer: 0, x: up.clientX, y: up.clientY });
          click.timer = window.setTimeout(() => {
            click.timer = 0;
            onEdit?.({ gesture: Date.now(), x: hit.x, y: hit.y });
          }, DOUBLE_CLICK_MILLISECONDS);
        }
      },
    );
  }

  plot.element.addEventListener("pointerdown", press, true);
  plot.element.addEventListener("pointermove", (event) => {
    const isOnPoint = (target(event)?.row ?? -1) >= 0;
    plot.element.classList.toggle("gbviz-grab", isOnPoint && !editable()?.flips);
    plot.element.classList.toggle("gbviz-flip", isOnPoint && Boolean(editable()?.flips));
  });
  // A finger on a point drags the point, not the page.
  plot.element.addEventListener(
    "touchstart",
    (event) => document.querySelector(".gbviz-ghost") && event.preventDefault(),
    { passive: false },
  );
}

/** Follows a pressed pointer anywhere on the page until it is let go.
 * @param {(event: PointerEvent) => void} onMove @param {(event: PointerEvent) => void} onEnd */
function follow(onMove, onEnd) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  /** @param {PointerEvent} event */
  const end = (event) => {
    listening.abort();
    onEnd(event);
  };
  window.addEventListener("pointermove", onMove, options);
  window.addEventListener("pointerup", end, options);
  window.addEventListener("pointercancel", end, options);
}
