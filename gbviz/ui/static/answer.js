/* Ends each run. It tells the sliders which of their reports the page now shows. */

const OPENING_MILLISECONDS = 350; // of the sidebar

/** @param {{data: {heard: number, place: string, has_formula: boolean}}} component */
export default function ({ data }) {
  for (const report of window.gbvizReports?.values() ?? [])
    report.isAnswered ||= report.number <= data.heard;
  window.dispatchEvent(new CustomEvent("gbviz-answer", { detail: data.heard }));
  const { dataset } = document.body;
  const hasMoved = dataset.place && dataset.place !== data.place;
  if (hasMoved && matchMedia("(max-width: 767px)").matches) {
    // On a phone, the sidebar would cover the page that was chosen in it.
    find("[data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
  } else if (!hasMoved && data.has_formula && dataset.hasFormula === "false") {
    // The box for a formula is in the sidebar, wherever that loss was chosen.
    find("[data-testid=stExpandSidebarButton]")?.click();
    const box = find("[class*=st-key-formula]");
    box?.scrollIntoView({ block: "nearest" });
    setTimeout(() => box?.querySelector("input")?.focus(), OPENING_MILLISECONDS);
  }
  Object.assign(dataset, { place: data.place, hasFormula: data.has_formula });
}

/** @param {string} selector @returns {HTMLElement | null} */
function find(selector) {
  return document.querySelector(selector);
}
