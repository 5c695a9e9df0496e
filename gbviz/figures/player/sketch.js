/* A quick likeness of points, lines and maps on a canvas. plotly needs 40 to 200 ms for a frame, and this
 * a few, so it stands in for the traces that change until the player comes to rest. */
/* exported drawnLayout, canSketch, sketch, panelOf, scaleOf */

/** @typedef {{x: any, y: any, left: number, top: number, width: number, height: number}} Panel */

/** Corners, their distance in radii, and how far the first is turned from the top.
 * @type {Record<string, number[]>} */
const POLYGONS = {
  diamond: [4, 1.3, 0],
  square: [4, Math.SQRT2, 0.5],
  "triangle-up": [3, 1.1, 0],
  "triangle-down": [3, 1.1, 0.5],
  pentagon: [5, 1, 0],
};

/** The layout that plotly worked out, or undefined until it has drawn. Only this function and
 * `panelOf` use its underscored names, for which requirements.txt bounds its version.
 * @param {any} graph @returns {any} */
function drawnLayout(graph) {
  return graph._fullLayout;
}

/** plotly's axes of a panel, which convert between data and pixels, and the panel's place.
 * @param {any} graph @param {string} axis such as "x2" @returns {Panel} */
function panelOf(graph, axis) {
  const [x, y] = ["xaxis", "yaxis"].map((name) => drawnLayout(graph)[name + axis.slice(1)]);
  return { x, y, left: x._offset, top: y._offset, width: x._length, height: y._length };
}

/** How much a style enlarges an element. @param {HTMLElement} element */
function scaleOf(element) {
  return element.getBoundingClientRect().width / element.offsetWidth || 1;
}

/** @param {Style} trace */
function canSketch(trace) {
  if (trace.type === "heatmap") return !trace.colorbar;
  return trace.type === "scatter" && !trace.marker?.coloraxis;
}

/** @param {HTMLCanvasElement} canvas @param {any} graph @param {Style[]} traces */
function sketch(canvas, graph, traces) {
  const { width, height, font } = drawnLayout(graph);
  const ratio = window.devicePixelRatio * scaleOf(graph);
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.clearRect(0, 0, size.width, size.height);
  /** The top of each stack so far, in the data's units. @type {Record<string, number[]>} */
  const stacks = {};
  for (const trace of traces.filter((each) => each.visible === true)) {
    const panel = panelOf(graph, trace.xaxis);
    const xs = Array.from(trace.x, (value) => panel.x.c2p(value));
    const below = stacks[trace.stackgroup] ?? xs.map(() => 0);
    const tops = Array.from(trace.y, (value, i) => (trace.stackgroup ? value + below[i] : value));
    const ys = tops.map((value) => panel.y.c2p(value));
    pen.save();
    pen.setTransform(ratio, 0, 0, ratio, panel.left * ratio, panel.top * ratio);
    pen.beginPath();
    pen.rect(0, 0, panel.width, panel.height);
    pen.clip();
    if (trace.z) sketchMap(pen, trace, panel, xs, ys);
    if (trace.stackgroup) {
      const floor = below.map((value) => panel.y.c2p(value)).reverse();
      const outline = [...xs, ...[...xs].reverse()];
      sketchLine(pen, { ...trace, fill: "toself" }, outline, [...ys, ...floor]);
      stacks[trace.stackgroup] = tops;
    }
    if (trace.mode?.includes("lines")) sketchLine(pen, trace, xs, ys);
    if (trace.mode?.includes("markers"))
      sketchMarkers(pen, { color: trace.line?.color, ...trace.marker }, xs, ys);
    if (trace.mode === "text") {
      Object.assign(pen, { font: `${font.size}px ${font.family}`, fillStyle: font.color });
      pen.textAlign = "center";
      pen.fillText(trace.text[0], xs[0], ys[0] - font.size / 4);
    }
    if (trace.error_y) {
      pen.beginPath();
      xs.forEach((x, i) => {
        pen.moveTo(x, ys[i]);
        pen.lineTo(x, panel.y.c2p(trace.y[i] + trace.error_y.array[i]));
      });
      Object.assign(pen, { strokeStyle: trace.error_y.color, lineWidth: trace.error_y.thickness });
      pen.stroke();
    }
    pen.restore();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Style} trace @param {number[]} xs @param {number[]} ys */
function sketchLine(pen, trace, xs, ys) {
  pen.beginPath();
  xs.forEach((x, i) => pen[Number.isFinite(xs[i - 1]) ? "lineTo" : "moveTo"](x, ys[i]));
  if (trace.fill) {
    pen.fillStyle = trace.fillcolor;
    pen.fill();
    return;
  }
  Object.assign(pen, { strokeStyle: trace.line.color, lineWidth: trace.line.width, miterLimit: 2 });
  pen.setLineDash({ dot: [3, 3], dash: [9, 9] }[/** @type {string} */ (trace.line.dash)] ?? []);
  pen.stroke();
}

/** Cells between the edges, as one picture of the panel's size.
 * @param {CanvasRenderingContext2D} pen @param {Style} trace @param {Panel} panel
 * @param {number[]} xs @param {number[]} ys */
function sketchMap(pen, { z, zmax, colorscale }, panel, xs, ys) {
  const [width, height] = [panel.width, panel.height].map(Math.ceil);
  const canvas = new OffscreenCanvas(Math.max(width, zmax + 1), height);
  const own = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  const shades = own.createLinearGradient(0.5, 0, zmax + 0.5, 0);
  for (const [place, colour] of colorscale) shades.addColorStop(place, colour);
  own.fillStyle = shades;
  own.fillRect(0, 0, zmax + 1, 1);
  const palette = new Uint32Array(own.getImageData(0, 0, zmax + 1, 1).data.buffer);

  const picture = new ImageData(canvas.width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  const columns = Int32Array.from(
    { length: width },
    (_, x) => xs.findIndex((e) => e > x + 0.5) - 1,
  );
  for (let y = 0; y < height; y++) {
    const line = z[ys.findIndex((edge) => edge < y + 0.5) - 1] ?? [];
    for (let x = 0; x < width; x++) pixels[y * canvas.width + x] = palette[line[columns[x]]];
  }
  own.putImageData(picture, 0, 0);
  pen.drawImage(canvas, 0, 0);
}

/** @param {CanvasRenderingContext2D} pen @param {Style} marker @param {number[]} xs @param {number[]} ys */
function sketchMarkers(pen, { color, size, symbol = "circle", line }, xs, ys) {
  const [corners, reach, turn] = POLYGONS[symbol.replace("-open", "")] ?? [0, 1, 0];
  const isOpen = symbol.endsWith("-open");
  pen.setLineDash([]);
  Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: line?.width || 1 });
  xs.forEach((x, i) => {
    const radius = (reach * (size[i] ?? size)) / 2;
    pen.beginPath();
    if (!corners) pen.arc(x, ys[i], radius, 0, 2 * Math.PI);
    for (let corner = 0; corner < corners; corner++) {
      const angle = (2 * Math.PI * (corner + turn)) / corners;
      pen.lineTo(x + radius * Math.sin(angle), ys[i] - radius * Math.cos(angle));
    }
    pen.closePath();
    if (isOpen) pen.stroke();
    else pen.fill();
  });
}
