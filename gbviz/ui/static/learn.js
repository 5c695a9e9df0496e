/* The story as a Streamlit component. It follows the story's own scripts, in one module. */

/** For each mounted story, who waits for which chapter.
 * @type {WeakMap<Element, Map<number, (steps: StoryStep[]) => void>>} */
const awaited = new WeakMap();

/** Runs when the page opens, and again whenever the app sends chapters.
 * @param {{parentElement: ParentNode, setStateValue: (name: string, value: unknown) => void,
 *   data: StoryHost & {steps: Record<string, StoryStep[]>}}} component */
export default function ({ parentElement, data, setStateValue }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector("section"));
  const waiting = awaited.get(root) ?? new Map();
  if (!awaited.has(root)) {
    awaited.set(root, waiting);
    root.style.setProperty("--story-above", "3.75rem");
    /** @type {StoryHost["load"]} */
    const load = (index) =>
      new Promise((resolve) => {
        waiting.set(index, resolve);
        setStateValue("wanted", [...waiting.keys()]);
      });
    const story = new Story(root, { ...data, load, app: "./" });
    story.part(".words").textContent =
      "Getting ready. The very first time, the booster takes a few seconds to compile.";
  }
  for (const [index, steps] of Object.entries(data.steps)) {
    waiting.get(Number(index))?.(steps);
    waiting.delete(Number(index));
  }
}
