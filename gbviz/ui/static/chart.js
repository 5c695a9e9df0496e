/* A chart's place on the page. adapter.js fills it, once that has arrived with plotly.js. */

/** @param {object} component */
export default function (component) {
  let unmount = () => {};
  const mount = () => (unmount = window.gbvizMount?.(component) ?? unmount);
  if (window.gbvizMount) mount();
  else window.addEventListener("gbviz-player", mount, { once: true });
  return () => {
    window.removeEventListener("gbviz-player", mount);
    unmount();
  };
}
