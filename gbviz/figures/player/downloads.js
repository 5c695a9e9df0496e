/* Saving what a plot shows: as a picture for a report, or as numbers. */
/* exported download */

// A picture is drawn small, so that its type is still about 7 pt at half a page's width.
const EXPORT_WIDTHS = { page: 500, slide: 1000 };
const EXPORT_INK = "#22262e";
const PNG_PIXELS = 2400;

/** @param {Plot} plot @param {string} title @param {string} format @param {"page" | "slide"} shape */
async function download(plot, title, format, shape) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const link = document.createElement("a");
  link.download = `${["gbviz", ...name].join("-").slice(0, 100)}.${format}`;
  if (format === "csv") {
    link.href = URL.createObjectURL(
      new Blob(["\ufeff", csvOf(plot.traces())], { type: "text/csv" }),
    );
  } else {
    const layout = exportLayout(plot, title, shape);
    const { width, height } = layout;
    const scale = format === "png" ? PNG_PIXELS / width : 1;
    link.href = await Plotly.toImage(
      { data: plot.traces(), layout },
      { format, width, height, scale },
    );
  }
  link.click();
}

/** @param {Plot} plot @param {string} title @param {"page" | "slide"} shape */
function exportLayout(plot, title, shape) {
  const chart = /** @type {Chart} */ (plot.chart);
  const layout = plot.layout(shape === "page");
  const width = Math.max(EXPORT_WIDTHS[shape], chart.least_width);
  const [heading, caption] = [wrapped(title, width / 9.5), wrapped(chart.caption, width / 6.4)];
  // A slide's legend takes a second line from six entries.
  const isWrapped = shape === "slide" && chart.traces.filter((each) => each.showlegend).length > 5;
  const [above, below] = [
    26 + 23 * heading.length + (isWrapped ? 20 : 0),
    12 + 16 * caption.length,
  ];
  const { t, b, l } = layout.margin;
  layout.annotations.push({
    ...{ xref: "paper", x: 0, xanchor: "left", xshift: 8 - l },
    ...{ yref: "paper", y: 0, yanchor: "top", yshift: -b - 4 },
    ...{ text: caption.join("<br>"), align: "left", showarrow: false, font: { size: 12 } },
  });
  return /** @type {Style} */ ({
    ...layout,
    width,
    height: layout.height + above + below,
    margin: { ...layout.margin, t: t + above, b: b + below },
    title: {
      text: heading.join("<br>"),
      x: 8 / width,
      y: 1 - 22 / (layout.height + above + below),
      font: { size: 17 },
    },
    // The page's own font does not travel with a picture.
    font: { family: "Helvetica, Arial, sans-serif", size: 14, color: EXPORT_INK },
    paper_bgcolor: "white",
  });
}

/** Plain text as lines for a plotly label. @param {string} text @param {number} longest */
function wrapped(text, longest) {
  const most = Math.floor(longest);
  const lines = text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "gu")) ?? [];
  return lines.map((line) => line.replace(/[&<>$]/g, (mark) => `&#${mark.charCodeAt(0)};`));
}

/** A line for each point. @param {Style[]} traces */
function csvOf(traces) {
  /** @type {unknown[][]} */
  const lines = [["panel", "series", "x", "y", "value", "below", "above", "label"]];
  for (const trace of traces.filter((each) => each.visible === true)) {
    const isGrid = Array.isArray(trace.z);
    const arms = trace.error_y ?? trace.error_x;
    const values = isGrid
      ? trace.z.flatMap((/** @type {Float64Array} */ row) => [...row])
      : trace.z;
    const colours = trace.marker?.colorscale ? trace.marker.color : null;
    for (let i = 0; i < (values ?? trace.x).length; i++) {
      const x = trace.x[isGrid ? i % trace.x.length : i];
      const y = trace.y[isGrid ? Math.floor(i / trace.x.length) : i];
      if (x === null) continue; // it only holds a place in the legend
      const extras = [
        values ?? colours,
        arms?.arrayminus,
        arms?.array,
        trace.hovertext ?? trace.text,
      ];
      lines.push([trace.meta, trace.name, x, y, ...extras.map((each) => each?.[i])]);
    }
  }
  return lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
}

/** @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  // Labels are escaped for plotly. A textarea reads the entities back, and runs nothing.
  const reader = document.createElement("textarea");
  reader.innerHTML = value;
  const isFormula = /^\s*[=+\-@]/.test(reader.value) && Number.isNaN(Number(reader.value));
  return `"${isFormula ? "'" : ""}${reader.value.replaceAll('"', '""')}"`;
}
