/* Runs once for each visit. It follows plotly.js, in one module. */

window.dispatchEvent(new Event("gbviz-plotly"));

// Streamlit adds a step to the browser's history for each change of the link. Only a change of
// page deserves one, or Back would crawl through every round.
const pushState = history.pushState.bind(history);
history.pushState = (data, unused, url) => {
  const isSamePage = new URL(url ?? "", location.href).pathname === location.pathname;
  if (isSamePage) history.replaceState(data, unused, url);
  else pushState(data, unused, url);
};

/** @param {{setStateValue: (name: string, value: unknown) => void}} component */
export default function (component) {
  // Saying so starts a new run, which must not cut short the one that draws the first chart.
  window.addEventListener("gbviz-drawn", () => component.setStateValue("loaded", true), {
    once: true,
  });
}
