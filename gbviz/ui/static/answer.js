/* Tells the sliders which of their reports the page now shows. */

export default function (/** @type {{data: {heard: number}}} */ { data }) {
  window.dispatchEvent(new CustomEvent("gbviz-answer", { detail: data.heard }));
}
