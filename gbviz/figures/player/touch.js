/* A finger that lands on a slider may only want to scroll. A browser moves the slider at once, so
 * that is held back until the finger moves sideways, or lifts without having scrolled. */

const SIDEWAYS_PIXELS = 8;

/** @param {PointerEvent} down @param {HTMLInputElement} slider */
function awaitIntent(down, slider) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const before = slider.value;
  let touched = before;

  /** @param {Event} event */
  const holdBack = (event) => {
    event.stopPropagation();
    if (event.type === "input") [touched, slider.value] = [slider.value, before];
  };
  const begin = () => {
    listening.abort();
    slider.dispatchEvent(new Event("pointerdown"));
    slider.value = touched;
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type));
  };
  /** @param {PointerEvent} move */
  const moved = (move) => {
    const [across, up] = [move.clientX - down.clientX, move.clientY - down.clientY].map(Math.abs);
    if (across > Math.max(SIDEWAYS_PIXELS, up)) begin();
  };

  down.stopImmediatePropagation(); // the story and the player each bring this script
  for (const type of ["input", "change"]) addEventListener(type, holdBack, options);
  addEventListener("pointermove", moved, options);
  addEventListener("pointerup", begin, options);
  // A scroll cancels the pointer, but the slider still follows the touch, up to and with its end.
  for (const type of ["touchend", "touchcancel"])
    addEventListener(type, () => setTimeout(() => listening.abort()), options);
}

addEventListener(
  "pointerdown",
  (down) => {
    const slider = /** @type {HTMLInputElement} */ (down.composedPath()[0]);
    if (down.pointerType === "touch" && slider.type === "range" && !slider.disabled)
      awaitIntent(down, slider);
  },
  true,
);
