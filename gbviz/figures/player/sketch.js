/* A quick likeness of scatter traces on a canvas. plotly needs 40 to 200 ms for a frame, and this
 * a few, so it stands in for the traces that change until the player comes to rest. */
/* exported canSketch, sketch, panelOf */

/** @typedef {{x: any, y: any, left: number, top: number, width: number, height: number}} Panel */

/** plotly's axes of a panel, which convert between data and pixels, and the panel's place.
 * @param {any} graph @param {string} axis such as "x2" @returns {Panel} */
function panelOf(graph, axis) {
  const [x, y] = ["xaxis", "yaxis"].map((name) => graph._fullLayout[name + axis.slice(1)]);
  return { x, y, left: x._offset, top: y._offset, width: x._length, height: y._length };
}

/** @param {Style} trace */
function canSketch(trace) {
  return trace.type === "scatter" && !trace.marker?.coloraxis && !trace.stackgroup;
}

/** @param {HTMLCanvasElement} canvas @param {any} graph @param {Style[]} traces */
function sketch(canvas, graph, traces) {
  const { width, height, font } = graph._fullLayout;
  const ratio = window.devicePixelRatio;
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const trace of traces.filter((each) => each.visible === true)) {
    const panel = panelOf(graph, trace.xaxis);
    const xs = Array.from(trace.x, (value) => panel.x.c2p(value));
    const ys = Array.from(trace.y, (value) => panel.y.c2p(value));
    pen.save();
    pen.setTransform(ratio, 0, 0, ratio, panel.left * ratio, panel.top * ratio);
    pen.beginPath();
    pen.rect(0, 0, panel.width, panel.height);
    pen.clip();
    if (trace.mode === "lines") sketchLine(pen, trace, xs, ys);
    if (trace.mode === "markers") sketchMarkers(pen, trace.marker, xs, ys);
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
  xs.forEach((x, i) => pen.lineTo(x, ys[i]));
  if (trace.fill) {
    pen.fillStyle = trace.fillcolor;
    pen.fill();
    return;
  }
  Object.assign(pen, { strokeStyle: trace.line.color, lineWidth: trace.line.width, miterLimit: 2 });
  pen.setLineDash({ dot: [3, 3], dash: [9, 9] }[/** @type {string} */ (trace.line.dash)] ?? []);
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {Style} marker @param {number[]} xs @param {number[]} ys */
function sketchMarkers(pen, { color, size, symbol }, xs, ys) {
  const radius = size / 2;
  Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1 });
  xs.forEach((x, i) => {
    const y = ys[i];
    pen.beginPath();
    if (symbol === "diamond") {
      const reach = 1.3 * radius;
      pen.moveTo(x - reach, y);
      pen.lineTo(x, y - reach);
      pen.lineTo(x + reach, y);
      pen.lineTo(x, y + reach);
    } else if (symbol === "square") pen.rect(x - radius, y - radius, size, size);
    else pen.arc(x, y, radius, 0, 2 * Math.PI);
    if (symbol === "circle-open") pen.stroke();
    else pen.fill();
  });
}
