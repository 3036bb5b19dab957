// The head of the page, its tables, and the start.

const heatOf = (site) => ratio(moved(site.traffic, "bytes"), site.footprint);
const callers = (stack) => (stack.length > 1 ? html("small", {}, "from ", code(stack.slice(1).join(" \u2190 "))) : null);
const spaceName = (space) => space.name || space.stack[0] || "";
const remoteColumns = [
  { title: "Remote bytes", value: (row) => moved(row.traffic, "bytes"), format: bytes, meter: "blue" },
  { title: "Operations", value: (row) => moved(row.traffic, "operations"), format: count },
];

function notices({ job }) {
  const running = "The other PEs' figures are as they stood then, without the calls that they were in.";
  const ending = {
    global_exit: `PE ${job.written_by} called shmem_global_exit(${job.exit_status}). ${running}`,
    failure: `PE ${job.written_by} exited with status ${job.exit_status} before shmem_finalize. ${running}`,
    pcontrol: `The job was still running: PE ${job.written_by} wrote this in shmem_pcontrol(2). ${running}`,
  }[job.written_at];
  const abridged = "The program has more calling lines, allocating lines or spaces than a profile tells apart. " +
    "The totals are exact, and the later ones share rows.";
  return [ending, job.abridged && abridged].filter(Boolean).map((text) => html("p", { class: "notice" }, text));
}

function tiles(profile) {
  const { total, job } = profile;
  const tile = (title, figure, ...note) =>
    html("div", {}, html("dt", {}, title), html("dd", { class: "figure" }, figure), html("dd", { class: "quiet" }, note));
  const delay = most(profile.pes, (pe) => pe.delayed_ns);
  const latest = profile.pes.find((pe) => pe.delayed_ns === delay);
  const remote = moved(total.traffic, "bytes");
  const operations = moved(total.traffic, "operations");
  return [
    tile("Profiled time", time(total.profiled_ns / job.pes), `of a run of ${time(job.elapsed_ns)}`),
    tile("In the library", percent(ratio(total.ns, total.profiled_ns)),
      profile.routines.length > 0 ? ["most in ", code(profile.routines[0].routine)] : "no calls"),
    tile("Waiting for late PEs", percent(ratio(total.waited_ns, total.profiled_ns)),
      delay > 0 ? `longest for PE ${latest.pe}` : "no skew"),
    tile("Between PEs", bytes(remote),
      job.nodes > 1 ? `${percent(ratio(moved(total.traffic, "bytes", ["other_node"]), remote))} between nodes` : "all on one node"),
    tile("Remote operations", roughly(operations), operations > 0 ? `of ${bytes(remote / operations)} on average` : "none"),
  ];
}

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const set = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    show("#theme", isDark ? "Light theme" : "Dark theme");
  };
  find("#theme").addEventListener("click", () => set(document.documentElement.dataset.theme !== "dark"));
  system.addEventListener("change", () => set(system.matches));
  set(system.matches);
}

function head(profile, json) {
  const { job } = profile;
  const program = (job.command[0] ?? "a program").split("/").pop();
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const started = new Date(1000 * job.started).toISOString().slice(0, 16).replace("T", " ");
  document.title = `${program}: profile of ${counted(job.pes, "PE")}`;
  show("#program", program);
  show("#command", job.command.map(quoted).join(" "));
  show("#job", [`${counted(job.pes, "PE")} on ${counted(job.nodes, "node")}`, job.transport, job.host, `${started} UTC`].join(" \u00b7 "));
  show("#notices", notices(profile));
  show("#tiles", tiles(profile));
  show("#library", job.library);
  fill(find("#download"), { download: "shmem-profile.json",
                            href: URL.createObjectURL(new Blob([json], { type: "application/json" })) }, []);
  themeButton();
}

const routineColumn = { title: "Routine", words: true, value: (row) => row.routine,
                        format: (name) => html("span", { class: "code whole" }, name) };
const lineColumn = { title: "Called from", words: true, value: (row) => row.source || "further lines", format: code };

function drawRoutines(profile, grouping) {
  show("#routines", table({
    caption: "Time in each routine", rows: profile[grouping], sortedBy: "Time", empty: "No calls were counted.",
    columns: [
      routineColumn,
      ...(grouping === "calls" ? [lineColumn] : []),
      { title: "Calls", value: (row) => row.calls, format: count },
      { title: "Bytes", value: (row) => row.bytes, format: (value) => (value > 0 ? bytes(value) : "") },
      { title: "Mean", value: (row) => row.ns / row.calls, format: time },
      { title: "Longest", value: (row) => row.longest_ns, format: time },
      { title: "Busiest PE", value: (row) => row.busiest_ns,
        cell: (row) => [html("span", { class: "quiet" }, `PE ${row.busiest_pe}: `), time(row.busiest_ns)] },
      { title: "Time", value: (row) => row.ns, format: time },
      { title: "Share", value: (row) => ratio(row.ns, profile.total.profiled_ns), format: percent, meter: "blue" },
    ],
  }));
}

function skewSection(profile) {
  const lateness = ({ skew: { latest } }) =>
    (latest ? [`PE ${latest.pe}`, html("span", { class: "quiet" }, `, last in ${count(latest.times_last)} of ${count(latest.calls)}`)] : "");
  show("#skews", table({
    caption: "Skew at each collective call", rows: profile.calls.filter((row) => row.skew), sortedBy: "Waiting",
    empty: "No collective of several PEs was counted.", limit: 8,
    columns: [
      routineColumn,
      lineColumn,
      { title: "Calls per PE", value: (row) => Math.round(row.calls / row.pes), format: count },
      { title: "Mean skew", value: (row) => row.skew.mean_ns, format: time },
      { title: "Worst", value: (row) => row.skew.worst_ns, format: time },
      { title: "Held up most by", words: true, value: (row) => row.skew.latest?.pe ?? -1, cell: lateness },
      { title: "Waiting", value: (row) => ratio(row.skew.waited_ns, profile.total.profiled_ns), format: percent, meter: "red" },
    ],
  }));
}

// The hottest first, passing over any that does not fit.
function fillTier(sites, room) {
  const chosen = new Set();
  for (const site of sites) {
    if (heatOf(site) === 0 || site.peak > room) continue;
    chosen.add(site);
    room -= site.peak;
  }
  return chosen;
}

function tierSlider(profile, changed) {
  const hot = profile.allocations.filter((site) => heatOf(site) > 0);
  if (hot.length === 0) return;
  const traffic = (sites) => sum([...sites], (site) => moved(site.traffic, "bytes"));
  const min = Math.floor(Math.log2(hot.reduce((least, site) => Math.min(least, site.peak), Infinity)));
  const max = Math.ceil(Math.log2(sum(hot, (site) => site.peak)));
  let value = min;
  while (value < max && traffic(fillTier(hot, 2 ** value)) < 0.9 * traffic(hot)) value++;
  const slider = html("input", { type: "range", min, max, value, input: update });
  const outcome = html("output");

  function update() {
    const room = 2 ** slider.valueAsNumber;
    const chosen = fillTier(hot, room);
    const share = percent(ratio(traffic(chosen), moved(profile.total.traffic, "bytes")));
    slider.setAttribute("aria-valuetext", bytes(room));
    outcome.replaceChildren(html("strong", {}, bytes(room)), ` holds ${counted(chosen.size, "allocation")} (`,
      `${bytes(sum([...chosen], (site) => site.peak))}), with `, html("strong", {}, share), " of the remote bytes.");
    changed(chosen);
  }

  show("#tier", html("label", {}, "Fast memory for each PE", slider), outcome);
  update();
}

function allocationSection(profile) {
  let chosen = new Set();
  const spaceOf = (site) => profile.spaces[site.space];
  const name = (site) => (site.kind === "rest" ? html("em", {}, "the rest of the space") : [code(site.name), callers(site.stack)]);
  const mainly = (site) => {
    const shares = Object.keys(FLOWS).map((flow) => moved(site.traffic, "bytes", REMOTE, [flow]));
    return most(shares) > 0 ? Object.values(FLOWS)[shares.indexOf(most(shares))] : "";
  };
  const sites = table({
    caption: "Allocations and variables", rows: profile.allocations, sortedBy: "Per byte",
    empty: "Nothing was allocated or addressed.", isChosen: (site) => chosen.has(site),
    columns: [
      { title: "Line or variable", words: true, value: (site) => site.name, cell: name },
      { title: "Space", words: true, value: (site) => spaceName(spaceOf(site)),
        cell: (site) => [code(spaceName(spaceOf(site))), callers(spaceOf(site).stack.slice(0, 2))] },
      { title: "Blocks", value: (site) => site.blocks, format: (blocks) => (blocks > 0 ? count(blocks) : "") },
      { title: "Peak size", value: (site) => site.peak, format: (peak) => (peak > 0 ? bytes(peak) : "") },
      ...remoteColumns,
      { title: "Mainly", words: true, value: mainly },
      { title: "Per byte", value: heatOf, cell: (site) => (site.footprint > 0 ? roughly(heatOf(site)) : "") },
      { title: "Tier", value: (site) => Number(chosen.has(site)),
        format: (isFast) => (isFast ? html("span", { class: "badge" }, "fast") : "") },
    ],
  });
  show("#sites", sites);
  tierSlider(profile, (now) => {
    chosen = now;
    sites.redraw();
  });
}

function spaceSection(profile) {
  const memory = (space) => (space.page_size > 0 ? `${space.kind}, ${bytes(space.page_size)} pages` : "");
  const name = (space) => [code(spaceName(space)), callers(space.name ? ["", ...space.stack] : space.stack)];
  show("#space-table", table({
    caption: "Spaces", rows: profile.spaces,
    columns: [
      { title: "Space", words: true, value: spaceName, cell: name },
      { title: "Memory", words: true, value: memory },
      { title: "PEs", value: (space) => space.owners, format: count },
      { title: "Created", value: (space) => space.created, format: (times) => `${count(times)}\u00d7` },
      { title: "Size", value: (space) => space.size, format: bytes },
      { title: "Peak use", value: (space) => space.peak, format: bytes, meter: "green", full: (space) => space.size },
      ...remoteColumns,
      { title: "Own bytes", value: (space) => moved(space.traffic, "bytes", ["self"]), format: bytes },
    ],
  }));
}

function start() {
  const json = find("#data").textContent.trimStart();
  const profile = JSON.parse(json);
  head(profile, json);
  trafficSection(profile);
  drawTimeByPe(profile);
  show("#time .controls", choice("Group calls", { routines: "By routine", calls: "By line" }, (by) => drawRoutines(profile, by)));
  drawRoutines(profile, "routines");
  skewSection(profile);
  allocationSection(profile);
  spaceSection(profile);
  show("#sizes .controls", choice("Measure of sizes", { operations: "Operations", bytes: "Bytes" }, (by) => drawSizes(profile, by)));
  drawSizes(profile, "operations");
}

start();
