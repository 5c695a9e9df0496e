/* A button that copies the code below it. */

/** @param {{parentElement: HTMLElement}} component */
export default function ({ parentElement }) {
  if (parentElement.querySelector("input")) return;
  const button = parentElement.appendChild(document.createElement("input"));
  Object.assign(button, { type: "button", value: "Copy", className: "gbviz-copy" });
  button.onclick = () => {
    const code = parentElement.closest("[data-testid=stVerticalBlock]")?.querySelector("code");
    if (code) getSelection()?.selectAllChildren(code);
    // navigator.clipboard is missing where a class reaches the app over plain HTTP.
    if (document.execCommand("copy")) button.value = "Copied";
  };
  button.onblur = () => (button.value = "Copy");
}
