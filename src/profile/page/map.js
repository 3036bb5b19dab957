// The heat map, with each row's and column's total beside it. One path draws all cells of a colour.

const HEAT_LEVELS = 9;
const MAP = { left: 64, top: 46, size: 520, gap: 8, margin: 44 };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function mapCells(profile, view) {
  const flows = view.flow === "all" ? Object.keys(FLOWS) : [view.flow];
  return profile.map.put.bytes.flatMap((row, origin) =>
    row.map((_, target) => {
      const isHidden = origin === target && !view.showsDiagonal;
      const value = isHidden ? 0 : sum(flows, (flow) => profile.map[flow][view.measure][origin][target]);
      return { origin, target, value, isHidden };
    }));
}

// Level 0 is for no traffic at all, so that a little never looks like none.
function heatScale(cells, isLogarithmic) {
  const high = most(cells, (cell) => cell.value);
  const least = cells.reduce((low, cell) => (cell.value > 0 ? Math.min(low, cell.value) : low), high);
  const low = isLogarithmic ? least : 0;
  const position = (value) =>
    high === low ? 1 : isLogarithmic ? Math.log(value / low) / Math.log(high / low) : value / high;
  const level = (value) => (value > 0 ? Math.max(1, Math.ceil(position(value) * HEAT_LEVELS)) : 0);
  return { low, high, level };
}

function mapLines(profile, side, step) {
  const cross = (index) => `M${index * step} 0v${MAP.size}M0 ${index * step}h${MAP.size}`;
  const indices = Array.from({ length: side - 1 }, (_, index) => index + 1);
  const nodeOf = (index) => profile.pes[index * profile.map.pes_per_cell].node;
  const borders = indices.filter((index) => nodeOf(index) !== nodeOf(index - 1));
  return [
    side <= 64 ? svg("path", { class: "grid", "stroke-width": side <= 16 ? 2 : 0.5, d: indices.map(cross).join("") }) : null,
    // Where nearly every PE is a node, the borders would say nothing.
    borders.length < side / 2 ? svg("path", { class: "nodes", d: borders.map(cross).join("") }) : null,
  ];
}

function mapAxes(profile, side, step) {
  const labels = [
    svg("text", { x: MAP.size / 2, y: -36 }, "Target PE"),
    svg("text", { transform: `translate(-55 ${MAP.size / 2}) rotate(-90)` }, "Calling PE"),
  ];
  for (let index = 0; index < side; index += labelStep(side, profile.job.pes > 100 ? 8 : 16)) {
    const middle = (index + 0.5) * step;
    const pe = index * profile.map.pes_per_cell;
    labels.push(svg("text", { x: middle, y: -12 }, pe), svg("text", { class: "row-label", x: -7, y: middle }, pe));
  }
  return labels;
}

function mapMargins(cells, side, step) {
  const rows = Array(side).fill(0);
  const columns = Array(side).fill(0);
  for (const { origin, target, value } of cells) {
    rows[origin] += value;
    columns[target] += value;
  }
  const [rowUnit, columnUnit] = [rows, columns].map((totals) => ratio(MAP.margin, most(totals)));
  const start = MAP.size + MAP.gap;
  const width = Math.min(0.75 * step, 24);
  const edge = (index) => (index + 0.5) * step - width / 2;
  const bars = [
    ...rows.map((total, index) => `M${start} ${edge(index)}v${width}h${total * rowUnit}v${-width}z`),
    ...columns.map((total, index) => `M${edge(index)} ${start}h${width}v${total * columnUnit}h${-width}z`),
  ];
  return [
    svg("path", { class: "margin", d: bars.join("") }),
    svg("text", { x: start + MAP.margin / 2, y: start + 10 }, "Totals"),
  ];
}

function mapSquares(cells, scale, step) {
  const paths = Array(HEAT_LEVELS + 1).fill("");
  for (const { origin, target, value } of cells.filter((cell) => !cell.isHidden))
    paths[scale.level(value)] += `M${target * step} ${origin * step}h${step}v${step}h${-step}z`;
  return paths.map((d, level) =>
    svg("path", { d, "data-level": level, "shape-rendering": "crispEdges", style: `fill:var(--heat-${level})` }));
}

function mapFigures(cells, scale, step, format) {
  return cells.filter((cell) => cell.value > 0).map(({ origin, target, value }) =>
    svg("text", { class: scale.level(value) > 5 ? "on-high" : "on-low", x: (target + 0.5) * step,
                  y: (origin + 0.5) * step, style: `font-size:${Math.min(17, step / 5)}px` }, format(value)));
}

function describePair(profile, { origin, target }) {
  const rows = Object.entries(FLOWS).map(([flow, label]) => [
    html("dt", {}, label),
    html("dd", {}, counted(profile.map[flow].operations[origin][target], "operation")),
    html("dd", {}, bytes(profile.map[flow].bytes[origin][target])),
  ]);
  show("#map-readout", html("strong", {}, `${peLabel(profile, origin)} to ${peLabel(profile, target)}`),
    html("dl", {}, rows));
}

function drawMap(profile, view) {
  const side = profile.map.put.bytes.length;
  const step = MAP.size / side;
  const cells = mapCells(profile, view);
  const scale = heatScale(cells, view.scale === "log");
  const format = view.measure === "bytes" ? bytes : roughly;
  const cursor = svg("rect", { class: "cursor", width: step, height: step });

  function point(origin, target) {
    const inside = (index) => Math.max(0, Math.min(side - 1, index));
    view.cell = { origin: inside(origin), target: inside(target) };
    fill(cursor, { x: view.cell.target * step, y: view.cell.origin * step }, []);
    describePair(profile, view.cell);
  }

  function follow(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    point(Math.floor(at.y / step), Math.floor(at.x / step));
  }

  function steer(event) {
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key].map((by) => by * (event.shiftKey ? 8 : 1));
    point(view.cell.origin + down, view.cell.target + right);
  }

  const extent = MAP.size + MAP.gap + MAP.margin + 2;
  const picture = svg("svg", {
    viewBox: `${-MAP.left} ${-MAP.top} ${MAP.left + extent} ${MAP.top + extent}`,
    class: side <= 4 ? "few" : "", tabindex: 0, role: "application",
    "aria-label": "Heat map of traffic. The arrow keys choose a pair of PEs; with Shift they move by eight.",
    pointermove: follow, pointerdown: follow, keydown: steer,
  }, mapSquares(cells, scale, step), mapLines(profile, side, step), mapAxes(profile, side, step),
  mapMargins(cells, side, step), side <= 8 ? mapFigures(cells, scale, step, format) : null, cursor);
  show("#map", picture);

  const busiest = cells.filter((cell) => cell.value > 0).sort((a, b) => b.value - a.value);
  const total = sum(busiest, (cell) => cell.value);
  const start = view.cell ?? busiest[0] ?? cells[0];
  point(start.origin, start.target);
  show("#map-legend",
    html("div", { class: "ramp" }, Array.from({ length: HEAT_LEVELS }, (_, level) => swatch(`heat-${level + 1}`))),
    html("div", { class: "ends" }, html("span", {}, format(scale.low)), html("span", {}, format(scale.high))));
  show("#pairs", table({
    caption: "The busiest pairs", rows: busiest.slice(0, 8), empty: "There was no such traffic.",
    columns: [
      { title: "Busiest pairs", words: true, value: (cell) => `${peLabel(profile, cell.origin)} to ${peLabel(profile, cell.target)}` },
      { title: view.measure === "bytes" ? "Bytes" : "Operations", value: (cell) => cell.value, format },
      { title: "Share", value: (cell) => cell.value / total, format: percent },
    ],
  }));
}

// A few busy pairs would give all the others one colour.
function needsLogScale(cells) {
  const values = cells.map((cell) => cell.value).filter((value) => value > 0).sort((a, b) => a - b);
  return values.at(-1) > HEAT_LEVELS * values[values.length >> 1];
}

function trafficSection(profile) {
  // Where a cell is several PEs, or the job is one, the diagonal is traffic like any other.
  const view = { flow: "all", measure: "bytes", scale: "linear",
                 showsDiagonal: profile.map.pes_per_cell > 1 || profile.job.pes === 1 };
  if (needsLogScale(mapCells(profile, view))) view.scale = "log";
  const set = (name) => (value) => {
    view[name] = value;
    drawMap(profile, view);
  };
  const diagonal = html("input", { type: "checkbox", change: () => set("showsDiagonal")(diagonal.checked) });
  diagonal.checked = view.showsDiagonal;
  show("#traffic .controls",
    choice("Kind of traffic", { all: "All", ...FLOWS }, set("flow")),
    choice("Measure of traffic", { bytes: "Bytes", operations: "Operations" }, set("measure")),
    choice("Colour scale", { linear: "Linear", log: "Log" }, set("scale"), view.scale),
    html("label", {}, diagonal, " Diagonal"));
  drawMap(profile, view);
}
