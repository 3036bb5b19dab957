// Sortable tables that start with their first few rows.
//
// A column has a `title` and a `value` to sort by. Its cell is `cell(row)`, or else `format(value)`,
// or else the value. With `meter`, a bar of that colour shows the value against `full(row)`, or else
// against the column's largest.

function cellOf(column, row, largest) {
  const value = column.value(row);
  const content = [column.cell ? column.cell(row) : column.format ? column.format(value) : value];
  if (column.meter) {
    const share = Math.min(1, ratio(value, column.full ? column.full(row) : largest));
    const width = `width:${100 * share}%;min-width:${share > 0 ? 1 : 0}px`;
    content.push(html("span", { class: "meter" }, swatch(column.meter, width)));
  }
  return html("td", column.words ? { class: "words" } : {}, content);
}

// Returns the element, whose `redraw` keeps the order and the length that the reader chose.
function table({ caption, columns, rows, sortedBy, limit = 12, empty, isChosen = () => false }) {
  if (rows.length === 0) return Object.assign(html("p", { class: "empty" }, empty), { redraw() {} });
  let key = columns.find((column) => column.title === sortedBy);
  let isAscending = false;
  let showsAll = rows.length <= limit + 2;
  const largest = columns.map((column) => (column.meter ? most(rows, column.value) : 0));

  function sortBy(column) {
    isAscending = column === key ? !isAscending : Boolean(column.words);
    key = column;
    redraw();
  }

  function compare(a, b) {
    const [left, right] = isAscending ? [key.value(a), key.value(b)] : [key.value(b), key.value(a)];
    return typeof left === "string" ? left.localeCompare(right, "en", { numeric: true }) : left - right;
  }

  const heads = columns.map((column) =>
    html("th", { scope: "col", class: column.words ? "words" : column.meter ? "metered" : "" },
      html("button", { type: "button", click: () => sortBy(column) }, column.title)));
  const body = html("tbody");
  const more = showsAll ? null : html("button", { type: "button", class: "more", click: toggleLength });

  function toggleLength() {
    showsAll = !showsAll;
    redraw();
  }

  function redraw() {
    heads.forEach((head, i) => {
      if (columns[i] === key) head.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      else head.removeAttribute("aria-sort");
    });
    const sorted = key ? [...rows].sort(compare) : rows;
    body.replaceChildren();
    for (const row of showsAll ? sorted : sorted.slice(0, limit))
      body.append(html("tr", { class: isChosen(row) ? "chosen" : "" },
        columns.map((column, i) => cellOf(column, row, largest[i]))));
    if (more) more.textContent = showsAll ? `Show the first ${limit}` : `Show all ${count(rows.length)}`;
  }

  redraw();
  const grid = html("table", {}, html("caption", { class: "unseen" }, caption),
    html("thead", {}, html("tr", {}, heads)), body);
  return Object.assign(html("div", {}, html("div", { class: "scroller" }, grid), more), { redraw });
}
