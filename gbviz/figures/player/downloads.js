/* The Download menu: a chart as a picture for a report, or its results as tables. */
/* exported Downloads, placeOf */

const PNG_PIXELS = 2400;
const DOWNLOADS_HTML = `
  <summary>Download</summary>
  <div>
    <select aria-label="Shape of the picture"></select>
    <input type="text" aria-label="Title of the picture" placeholder="Your own title">
    <label><input type="checkbox" checked> Fit the axes to this round</label>
    <p><button value="png">PNG</button><button value="svg">SVG</button></p>
    <p class="gbviz-tables"></p>
  </div>`;

class Downloads {
  offer = "";

  /** @param {HTMLElement} menu @param {Plot} plot */
  constructor(menu, plot) {
    menu.innerHTML = DOWNLOADS_HTML;
    this.plot = plot;
    this.shape = /** @type {HTMLSelectElement} */ (menu.querySelector("select"));
    this.title = menu.querySelectorAll("input")[0];
    this.fits = menu.querySelectorAll("input")[1];
    this.tables = /** @type {HTMLElement} */ (menu.querySelector(".gbviz-tables"));
    menu.onclick = ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      if (target.value === "csv") this.saveTable(target.name);
      else this.savePicture(target.value);
      menu.removeAttribute("open");
    };
  }

  /** Offers what this chart has. Choices last while the offer stays the same. @param {Chart} chart */
  load(chart) {
    const pictures = chart.pictures.slice(0, chart.pictures.length > 3 ? undefined : 2);
    const shapes = pictures.map(({ name, axes }) => (axes ? `One panel: ${name}` : name));
    const tables = Object.keys(chart.tables);
    const offer = JSON.stringify([chart.title.split(":")[0], shapes, tables]);
    if (offer === this.offer) return;
    this.offer = offer;
    this.title.value = "";
    this.shape.replaceChildren(...shapes.map((shape) => new Option(shape)));
    const { width, height } = pictures[0].layout; // many panels would make a strip
    this.shape.selectedIndex = height > 2 * width ? 1 : 0;
    /** @type {HTMLElement} */ (this.fits.parentElement).hidden = !Object.keys(chart.fitted).length;
    const buttons = tables.map((name) =>
      Object.assign(document.createElement("button"), {
        name,
        value: "csv",
        textContent: `CSV: ${name}`,
      }),
    );
    this.tables.replaceChildren(...buttons);
  }

  /** @param {number} frame @param {boolean} fits its axes to it @param {number} shape */
  still(frame, fits, shape = this.shape.selectedIndex) {
    const picture = /** @type {Chart} */ (this.plot.chart).pictures[shape];
    return stillOf(this.plot, frame, picture, this.title.value.trim(), fits);
  }

  /** The parts of a picture's file name. @param {string} place its round or rounds */
  nameOf(place) {
    const { title, pictures, is_rough } = /** @type {Chart} */ (this.plot.chart);
    const { name, axes } = pictures[this.shape.selectedIndex];
    return [
      this.title.value.trim() || title,
      place,
      axes ? name : "",
      is_rough ? "unfinished" : "",
    ];
  }

  /** @param {string} format */
  async savePicture(format) {
    const chart = /** @type {Chart} */ (this.plot.chart);
    const still = this.still(this.plot.frame, this.fits.checked);
    const { width, height } = still.layout;
    const scale = format === "png" ? PNG_PIXELS / width : 1;
    const words = this.nameOf(placeOf(chart, this.plot.frame));
    save(await Plotly.toImage(still, { format, width, height, scale }), words, format);
  }

  /** @param {string} name */
  saveTable(name) {
    const chart = /** @type {Chart} */ (this.plot.chart);
    const place = isMoving(chart.tables[name]) ? placeOf(chart, this.plot.frame) : "";
    const file = new Blob(["\ufeff", csvOf(chart, name, this.plot.frame)], { type: "text/csv" });
    save(
      URL.createObjectURL(file),
      [chart.title, place, name, chart.is_rough ? "unfinished" : ""],
      "csv",
    );
  }
}

/** @param {string} href @param {string[]} texts a title, and what follows it @param {string} format */
function save(href, [title, ...rest], format) {
  const words =
    [title.slice(0, 60), ...rest]
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const download = `${["gbviz", ...words].join("-").slice(0, 120)}.${format}`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

/** Such as "Round 3 of 50". @param {Chart} chart @param {number} frame */
function placeOf({ playback }, frame) {
  return playback
    ? `${playback.label} ${playback.first + frame} of ${playback.first + playback.findings.length - 1}`
    : "";
}

/** The same as `Chart.still` in Python, with the viewer's zoom and without what they have hidden.
 * @param {Plot} plot @param {number} frame @param {Picture} picture @param {string} title
 * @param {boolean} fits */
function stillOf(plot, frame, picture, title, fits) {
  const chart = /** @type {Chart} */ (plot.chart);
  const fitted = fits ? partAt(chart, frame, chart.fitted) : {};
  let layout = plot.layout(false);
  for (const [key, part] of Object.entries(fitted)) {
    if (!plot.zoom[key]) Object.assign(layout[key], part, part.range && { range: [...part.range] });
  }
  const traces = plot.traces(frame);
  let data = Object.entries(picture.traces)
    .filter(([i]) => traces[+i].visible === true)
    .map(([i, showlegend]) => ({ ...traces[+i], showlegend }));
  if (picture.axes) {
    const [xaxis, yaxis] = picture.axes.map((name) => layout[`${name[0]}axis${name.slice(1)}`]);
    const rest = Object.entries(layout).filter(([key]) => !/^[xy]axis/.test(key));
    layout = { ...Object.fromEntries(rest), xaxis, yaxis };
    data = data.map((trace) => ({ ...trace, xaxis: "x", yaxis: "y" }));
  }
  layout = merged(layout, picture.layout);

  const [place, score] = [placeOf(chart, frame), chart.scores[frame]];
  const texts = title ? [[title], [place, score]] : [[chart.title, place.toLowerCase()], [score]];
  const [heading, below] = [17, 13].map((size, i) =>
    wrapped(
      texts[i].filter(Boolean).join(" · "),
      layout.width - 30,
      `${size}px ${layout.font.family}`,
    ),
  );
  const room = 10 + 22 * heading.length + 18 * below.length;
  layout.height += room;
  layout.margin.t += room;
  layout.title = {
    ...{ text: heading.join("<br>"), font: { size: 17 } },
    ...{ x: 9 / layout.width, y: 1 - 24 / layout.height, yanchor: "bottom" },
    subtitle: { text: below.join("<br>"), font: { size: 13 } },
  };
  return { data, layout };
}

/** Plain text as lines for a plotly label. @param {string} text @param {number} pixels @param {string} font */
function wrapped(text, pixels, font) {
  const pen = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  pen.font = font;
  const most = Math.floor((0.95 * pixels * text.length) / pen.measureText(text).width) || 1;
  const lines = text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "gu")) ?? [];
  return lines.map((line) => line.replace(/[&<>${]/g, (mark) => `&#${mark.charCodeAt(0)};`));
}

/** A table that changes from frame to frame starts with the frame's number.
 * @param {Chart} chart @param {string} name @param {number} frame */
function csvOf(chart, name, frame) {
  const table = chart.tables[name];
  const names = Object.keys(table);
  /** @type {unknown[][]} */
  const columns = Object.values(table).map((column) => {
    const values = Array.from(partAt(chart, frame, column));
    if (!isStyle(column)) return values;
    // Frames travel as float32, so further digits would be made up.
    const decimals = 6 - Math.floor(Math.log10(chart.animations[column.animation].scale));
    return values.map((value) => Number(`${Math.round(value * 10 ** decimals)}e${-decimals}`));
  });
  if (chart.playback && isMoving(table)) {
    names.unshift(chart.playback.label.toLowerCase());
    columns.unshift(Array(columns[0].length).fill(chart.playback.first + frame));
  }
  if (chart.is_rough) {
    names.push("status");
    columns.push(Array(columns[0].length).fill("unfinished"));
  }
  const lines = [names, ...columns[0].map((_, row) => columns.map((column) => column[row]))];
  return lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
}

/** @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value);
  const isFormula = /^\s*[=+\-@]/.test(value) && Number.isNaN(Number(value));
  const text = isFormula ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
