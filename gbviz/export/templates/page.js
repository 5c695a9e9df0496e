/* A chart takes its width and its ink when it is drawn, so paper and a new theme need a redraw. */
{
  /** @type {NodeListOf<HTMLElement & {player: Player}>} */
  const hosts = document.querySelectorAll(".gbviz-host");
  const redraw = () => hosts.forEach((host) => host.player.plot.draw());
  // Printing runs no script once it has laid out the page, so the page takes the paper's width first.
  const fitPaper = (/** @type {Event} */ event) => {
    document.documentElement.classList.toggle("paper", event.type === "beforeprint");
    redraw();
  };
  addEventListener("beforeprint", fitPaper);
  addEventListener("afterprint", fitPaper);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
