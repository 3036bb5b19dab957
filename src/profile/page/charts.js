// Stacked columns, which the pointer or the arrow keys read out.
//
// A series has a `label`, a `colour` and a `value(item)`. The columns' full height stands for `top`.

function columnChart({ title, items, series, top, format, label, labels, describe }) {
  const readout = html("div", { class: "readout", "aria-live": "polite" });
  const height = (item) => sum(series, (part) => part.value(item));
  let current = items.map(height).indexOf(most(items, height));

  function point(index) {
    columns[current].classList.remove("current");
    current = Math.max(0, Math.min(items.length - 1, index));
    columns[current].classList.add("current");
    const [name, text] = describe(items[current], current);
    readout.replaceChildren(html("strong", {}, `${name}: `), text);
  }

  function steer(event) {
    const target = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: items.length }[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    point(target);
  }

  const step = labelStep(items.length, labels);
  const columns = items.map((item, index) =>
    html("div", { class: "column", pointerenter: () => point(index) },
      html("div", { class: "stack" }, series.map((part) => swatch(part.colour, `height:${100 * ratio(part.value(item), top)}%`))),
      html("span", {}, index % step === 0 ? label(item, index) : "")));
  point(current);

  const used = series.filter((part) => items.some((item) => part.value(item) > 0));
  return [
    html("ul", { class: "legend" }, used.map((part) => html("li", {}, swatch(part.colour), part.label))),
    html("div", { class: "chart" },
      html("div", { class: "axis" }, [top, top / 2, 0].map((value) => html("span", {}, format(value)))),
      html("div", { class: items.length > 32 ? "columns many" : "columns", tabindex: 0, role: "application",
                    "aria-label": `${title}. The arrow keys choose a column.`, keydown: steer }, columns)),
    readout,
  ];
}

// Such as "Puts 3, Gets 1", with the largest first.
function breakdown(series, item, format) {
  return series.filter((part) => part.value(item) > 0)
    .sort((a, b) => b.value(item) - a.value(item))
    .map((part) => `${part.label} ${format(part.value(item))}`).join(" \u00b7 ");
}

// `width` is that of a label, in pixels.
const labelsThatFit = (width) => Math.max(2, Math.min(16, Math.floor(find("main").clientWidth / width)));

function drawTimeByPe(profile) {
  const per = profile.map.pes_per_cell;
  const groups = profile.map.put.bytes.map((_, index) => profile.pes.slice(index * per, (index + 1) * per));
  const profiled = (pes) => sum(pes, (pe) => pe.profiled_ns);
  const part = (label, colour, of) => ({ label, colour, value: (pes) => ratio(sum(pes, of), profiled(pes)) });
  const series = [
    part("Puts and gets", "blue", (pe) => pe.ns_in.transfer),
    part("Atomics", "orange", (pe) => pe.ns_in.atomic),
    part("Fence and quiet", "sky", (pe) => pe.ns_in.ordering),
    part("Waits and locks", "purple", (pe) => pe.ns_in.wait),
    part("Memory and other", "grey", (pe) => pe.ns_in.memory + pe.ns_in.other),
    part("Collectives", "green", (pe) => pe.ns_in.collective - pe.waited_ns),
    part("Waiting for late PEs", "red", (pe) => pe.waited_ns),
    part("Measuring skew", "pale", (pe) => pe.measuring_ns),
  ];
  const tallest = most(groups, (pes) => sum(series, (each) => each.value(pes)));
  show("#pe-time", columnChart({
    title: "Time of each PE", items: groups, series, top: Math.max(1, Math.ceil(tallest - 0.001)),
    format: (share) => `${Math.round(100 * share)}%`, labels: labelsThatFit(70),
    label: (pes) => `PE ${pes[0].pe}`,
    describe: (pes, index) => [`${peLabel(profile, index)}, ${time(profiled(pes) / pes.length)}`,
                               breakdown(series, pes, percent) || "no calls"],
  }));
}

function drawSizes(profile, measure) {
  if (profile.sizes.length === 0) {
    show("#size-chart", html("p", { class: "empty" }, "There was no traffic."));
    return;
  }
  const items = [];
  for (let limit = profile.sizes[0].up_to; limit <= profile.sizes.at(-1).up_to; limit *= 2)
    items.push(profile.sizes.find((size) => size.up_to === limit) ?? { up_to: limit });
  const colours = { put: "blue", get: "sky", atomic: "orange", collective: "green" };
  const series = Object.entries(FLOWS).map(([flow, label]) =>
    ({ label, colour: colours[flow], value: (size) => size[flow]?.[measure] ?? 0 }));
  const range = (limit) => (limit <= 2 ? bytes(limit) : `Over ${bytes(limit / 2)}, up to ${bytes(limit)}`);
  show("#size-chart", columnChart({
    title: "Message sizes", items, series, top: most(items, (size) => sum(series, (each) => each.value(size))),
    format: measure === "bytes" ? bytes : roughly, labels: labelsThatFit(70),
    label: (size) => bytes(size.up_to),
    describe: (size) => [range(size.up_to), breakdown(series, size, measure === "bytes" ? bytes : count) || "none"],
  }));
}
