/* "Show the code": textbook.py with a step's lines marked, and the step's script to download. */
/* exported showCode */

const PYTHON_TOKENS =
  /("""[^]*?"""|#.*)|\b(def|return|for|in|if|else|is|not|or|and|import|from|as|lambda|None)\b/g;

/** Python as one HTML element for each line. @param {string} source @param {number[]} marked */
function listingOf(source, marked) {
  const escaped = source.trimEnd().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const coloured = escaped.replace(PYTHON_TOKENS, (token, comment) =>
    comment ? token.replace(/.+/g, "<i>$&</i>") : `<b>${token}</b>`,
  );
  const lines = coloured.split("\n").map((line, index) => {
    const tag = marked.includes(index + 1) ? "mark" : "span";
    return `<${tag}>${line}\n</${tag}>`;
  });
  return lines.join("");
}

/** @param {HTMLDialogElement} dialog @param {string} textbook @param {StoryStep} step @param {StoryFrame} frame */
function showCode(dialog, textbook, step, frame) {
  const ownLines = `${frame.given}\n${step.script}`.trimStart();
  const script = `${textbook}\n\n# The data of this step.\n${step.data}\n${ownLines}`;
  const [book, own] = dialog.querySelectorAll("code");
  book.innerHTML = listingOf(textbook, step.code);
  own.innerHTML = listingOf(ownLines, []);
  const link = /** @type {HTMLAnchorElement} */ (dialog.querySelector("a"));
  link.href = `data:text/x-python;charset=utf-8,${encodeURIComponent(script)}`;
  link.download = `boosting_${step.name}.py`;
  dialog.showModal();
  book.querySelector("mark")?.scrollIntoView({ block: "center", inline: "start" });
}
