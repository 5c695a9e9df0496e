/* Ends each run. It tells the sliders which of their reports the page now shows. */

/** @param {{data: {heard: number, place: string}}} component */
export default function ({ data }) {
  window.dispatchEvent(new CustomEvent("gbviz-answer", { detail: data.heard }));
  // On a phone, the sidebar would cover the page that was chosen in it.
  const { dataset } = document.body;
  const hasMoved = dataset.place && dataset.place !== data.place;
  if (hasMoved && matchMedia("(max-width: 767px)").matches) {
    const close = "[data-collapsed=false] [data-testid=stSidebarCollapseButton] button";
    /** @type {HTMLElement | null} */ (document.querySelector(close))?.click();
  }
  dataset.place = data.place;
}
