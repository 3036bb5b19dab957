// Numbers as text, sums over the data, and elements. The program's names only ever become text nodes.

const FLOWS = { put: "Puts", get: "Gets", atomic: "Atomics", collective: "Collectives" };
const REMOTE = ["same_node", "other_node"];

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))}${units[unit]}`;
}

const bytes = (value) => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]);
const time = (ns) => scaled(ns, 1000, [" ns", " \u00b5s", " ms", " s"]);
const roughly = (value) => scaled(value, 1000, ["", " k", " M", " G", " T"]);
const count = (value) => value.toLocaleString("en-US");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
const sum = (items, of = (item) => item) => items.reduce((total, item) => total + of(item), 0);
const most = (items, of = (item) => item) => items.reduce((top, item) => Math.max(top, of(item)), 0);

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.9995 ? 1 : 0)}%`;
}

// `measure` is "bytes" or "operations".
function moved(traffic, measure, reaches = REMOTE, flows = Object.keys(FLOWS)) {
  return sum(reaches, (reach) => sum(flows, (flow) => traffic[reach][flow][measure]));
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const code = (text) => html("span", { class: "code" }, text);
const swatch = (colour, style = "") => html("i", { style: `background:var(--${colour});${style}` });
const find = (selector) => document.querySelector(selector);

function show(selector, ...children) {
  find(selector).replaceChildren();
  fill(find(selector), {}, children);
}

// Radio buttons, of which the first is chosen unless `chosen` names another.
function choice(title, options, changed, chosen = Object.keys(options)[0]) {
  const buttons = Object.entries(options).map(([value, label]) => {
    const input = html("input", { type: "radio", name: title, value, change: () => changed(value) });
    input.checked = value === chosen;
    return html("label", {}, input, html("span", {}, label));
  });
  return html("fieldset", { class: "choice" }, html("legend", {}, title), buttons);
}

// The PEs that share a row of the map.
function peLabel(profile, index) {
  const first = index * profile.map.pes_per_cell;
  const last = Math.min(first + profile.map.pes_per_cell, profile.job.pes) - 1;
  return first === last ? `PE ${first}` : `PEs ${first}\u2013${last}`;
}

// Every how many of `length` places a label fits, as a power of two.
const labelStep = (length, labels) => 2 ** Math.max(0, Math.ceil(Math.log2(length / labels)));
