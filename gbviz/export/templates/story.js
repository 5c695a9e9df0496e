/* The story on the static site. Chapters come as scripts, since file:// allows no fetch. */

/** @type {StoryStep[][]} Each chapter's script puts its steps here. */
const storyChapters = [];

/** @param {number} index @returns {Promise<StoryStep[]>} */
async function loadChapter(index) {
  if (!storyChapters[index]) {
    const script = document.createElement("script");
    await new Promise((onload, onerror) => {
      document.head.append(
        Object.assign(script, { src: `chapter-${index + 1}.js`, onload, onerror }),
      );
    });
  }
  return storyChapters[index];
}

const { first, ...storyHost } = JSON.parse(
  document.getElementById("story-data")?.textContent ?? "",
);
storyChapters[0] = first;
new Story(/** @type {HTMLElement} */ (document.querySelector("main")), {
  ...storyHost,
  load: loadChapter,
});
