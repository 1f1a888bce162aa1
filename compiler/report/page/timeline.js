// The timeline: the critical path, above a row for each of the longest ops, or for each region.

const [AXIS_PIXELS, PATH_PIXELS, MOST_OP_ROWS] = [22, 28, 16];
/** By a step's class: its colour, its name, and how much of its row it fills, so that colour is not the only cue. */
const CLASSES = [
  ["compute", "arithmetic (tall)", 1],
  ["move", "communication (lower)", 0.65],
  ["other", "control and copies (lowest)", 0.35],
];

function timelineRows({ ops, regions, slowest, spans, path }) {
  const longest = [...ops.keys()]
    .sort((a, b) => ops[b][2] - ops[a][2])
    .slice(0, MOST_OP_ROWS)
    .sort((a, b) => a - b);
  const names =
    regions > 1
      ? Array.from({ length: regions }, (_, at) => `region ${at}${at === slowest ? ", slowest" : ""}`)
      : longest.map((op) => `line ${ops[op][3]}: ${ops[op][0]}`);
  if (regions === 1 && ops.length > longest.length) names.push("all other ops");
  const height = clamp(Math.floor(480 / names.length), 2, 18);
  const rows = names.map((name, at) => ({
    name,
    subject: regions > 1 ? { region: at } : { op: longest[at] },
    top: AXIS_PIXELS + PATH_PIXELS + 8 + at * height,
    height,
    slices: [],
    critical: [],
  }));
  const rowOf = ([op, region]) =>
    rows[regions > 1 ? region : longest.includes(op) ? longest.indexOf(op) : longest.length];
  spans.forEach((slice) => rowOf(slice).slices.push(slice));
  path.forEach((slice) => rowOf(slice).critical.push(slice));
  return [{ name: "critical path", top: AXIS_PIXELS, height: PATH_PIXELS, slices: [], critical: path }, ...rows];
}

function paintAxis(context, view, colours, gutter, across) {
  const rough = 110 / view.scale;
  const step = Math.max(
    1,
    [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough),
  );
  for (
    let cycle = Math.max(0, Math.ceil(view.locate(gutter, 0)[0] / step - 1e-6)) * step;
    across(cycle) < view.width;
    cycle += step
  ) {
    context.fillStyle = colours.line;
    context.fillRect(across(cycle), 4, 1, view.height);
    context.fillStyle = colours.soft;
    const [label, start] = [count(cycle), across(cycle) + 4];
    if (start + context.measureText(label).width <= view.width) context.fillText(label, start, 11);
  }
}

function drawTimeline(figure, data) {
  const [rows, cycles] = [timelineRows(data), Math.max(1, data.cycles)];
  const gutter = (view) => Math.min(220, 0.3 * view.width);
  const whole = (view) => (view.width - gutter(view) - 8) / cycles;
  selection.names = data.ops.map(([op, place]) => `${op} ${place}`.trim());
  const isMarked = ([op, region]) => (selection.op === undefined ? region === selection.region : op === selection.op);
  const find = (cycle, y) => {
    const row = rows.find(({ top, height }) => y >= top && y < top + height);
    const holds = ([, , , start, end]) => cycle >= start && cycle < end;
    const isOnName = (cycle - view.x) * view.scale < gutter(view);
    return [row, isOnName ? undefined : (row?.critical.find(holds) ?? row?.slices.find(holds)), isOnName];
  };
  const scene = {
    label: "Timeline. Arrow keys pan, plus and minus zoom, and Enter marks the critical step in the middle.",
    flat: true,
    home: [0, 0, 1e18, 1],
    scales: (view) => [whole(view), Math.max(whole(view), 40)],
    middle: (view) => [(gutter(view) + view.width) / 2, AXIS_PIXELS + PATH_PIXELS / 2],
    click(cycle, y) {
      const [row, slice, isOnName] = find(cycle, y);
      if (slice) select({ op: slice[0], region: data.regions > 1 ? slice[1] : undefined });
      else select(isOnName ? row?.subject : undefined);
    },
    describe(cycle, y) {
      const [row, slice] = find(cycle, y);
      if (!slice) return row?.name;
      const [op, region, step, start, end, pe] = slice;
      const last = pe ? `\nlast to leave: PE ${pe} of region ${region}` : "";
      const when = `${count(end - start)} cycles from ${count(start)}, ${data.basis}`;
      return `${data.ops[op][0]}: ${step}\n${data.ops[op][1]}\n${when}${last}`;
    },
    paint(context, view) {
      const [colours, left] = [palette(), gutter(view)];
      view.x = clamp(view.x, -left / view.scale, cycles - (view.width - 8) / view.scale);
      const across = (cycle) => (cycle - view.x) * view.scale;
      paintAxis(context, view, colours, left, across);
      for (const { top, height, slices, critical } of rows) {
        for (const [list, alpha] of [
          [slices, 0.35],
          [critical, 1],
        ]) {
          for (const slice of list) {
            const [, , , start, end, , kind] = slice;
            const [width, tall] = [(end - start) * view.scale, Math.max(1.5, (height - 3) * CLASSES[kind][2])];
            const box = [across(start), top + height - 1 - tall, width > 4 ? width - 1 : Math.max(width, 0.5), tall];
            context.globalAlpha = !isSelecting() || isMarked(slice) ? alpha : 0.3 * alpha;
            context.fillStyle = colours[CLASSES[kind][0]];
            context.fillRect(...box);
            context.strokeStyle = colours.ink;
            if (isMarked(slice)) context.strokeRect(...box);
          }
        }
      }
      context.globalAlpha = 1;
      context.fillStyle = colours.card;
      context.fillRect(0, 0, left - 1, view.height);
      context.rect(0, 0, left - 6, view.height);
      context.clip();
      context.fillStyle = colours.ink;
      const named = rows.filter(({ height }, at) => at === 0 || (at - 1) % Math.ceil(14 / height) === 0);
      named.forEach(({ name, top, height }) => context.fillText(name, 12, top + height / 2));
    },
  };
  const view = new Viewport(scene);
  selection.listeners.push(() => view.redraw());
  view.element.style.height = `${rows.at(-1).top + rows.at(-1).height + 10}px`;
  const tools = element(
    "span",
    {},
    ...view.buttons(),
    button("All", () => view.fit(scene.home)),
  );
  const key = [
    ...CLASSES.map(([colour, name]) => swatch(colour, name)),
    sample("pale", "off the critical path (pale)"),
    sample("marked", "selected (framed)"),
  ];
  figure.append(
    element("div", { className: "tools" }, tools, element("span", {}, "Cycles", mark(data.basis))),
    element("div", { className: "stage" }, view.element),
    element("div", { className: "legend" }, ...key),
    keyList(...VIEW_KEYS, [["Enter"], "or a click: mark a step"], [["Esc"], "clear"]),
  );
  return view.ready;
}
