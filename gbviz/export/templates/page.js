
/* A chart takes its width and its ink when it is drawn, so paper and a new theme need a redraw. */
{
  const redraw = () => document.querySelectorAll(".gbviz-host").forEach((host) => host.player.plot.draw());
  // Printing runs no script once it has laid out the page, so the page takes the paper's width first.
  const fitPaper = (event) => {
    document.documentElement.classList.toggle("paper", event.type === "beforeprint");
    redraw();
  };
  addEventListener("beforeprint", fitPaper);
  addEventListener("afterprint", fitPaper);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
