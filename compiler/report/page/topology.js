// The cluster, twice: under this plan, and under NCCL's.

/** GPUs that are wired as a mesh or a torus lie in its rows: GPU 0's second neighbour is the first of the next row. */
function gridPlaces({ gpus, nodes, links }) {
  const peers = links.filter(([from]) => from === 0).map(([, to]) => to);
  const isGrid = (width) =>
    gpus % width === 0 &&
    links.every(([from, to]) => from % width === to % width || Math.floor(from / width) === Math.floor(to / width));
  const width = nodes.length === gpus && peers.length <= 4 && peers.filter((peer) => peer > 1).find(isGrid);
  return width ? nodes.map((_, rank) => [rank % width, Math.floor(rank / width)]) : undefined;
}

/** Otherwise they lie in a row. Switches within hosts go below, and the network above, each tier spread evenly. */
function tierPlaces({ gpus, nodes, links }) {
  const [levels, middles] = [
    nodes.map((_, node) => (node < gpus ? 0 : undefined)),
    nodes.map((_, node) => (node < gpus ? node : 0)),
  ];
  const places = nodes.map((_, node) => [node, 0]);
  for (let depth = 0; ; depth++) {
    const reached = new Map();
    for (const [from, to, tier] of links.filter(
      ([from, to]) => Math.abs(levels[from]) === depth && levels[to] === undefined,
    )) {
      if (!reached.has(to)) reached.set(to, { level: tier === "local" ? depth + 1 : -depth - 1, below: [] });
      reached.get(to).below.push(middles[from]);
    }
    if (reached.size === 0) return places;
    for (const [node, { level, below }] of reached)
      [levels[node], middles[node]] = [level, below.reduce((a, b) => a + b) / below.length];
    for (const level of [depth + 1, -depth - 1]) {
      const tier = [...reached.keys()].filter((node) => levels[node] === level).sort((a, b) => middles[a] - middles[b]);
      tier.forEach(
        (node, at) => (places[node] = [((at + 0.5) * gpus) / tier.length - 0.5, level * Math.max(1.5, gpus / 5.5)]),
      );
    }
  }
}

/** A link that would run through other nodes bows out. Gives its ends, and the point that pulls it. */
function curve([x, y], [toX, toY]) {
  const length = Math.hypot(toX - x, toY - y);
  const bow = (x === toX || y === toY) && length > 1 && Number.isInteger(length) ? 0.3 + length / 5 : 0;
  return [
    [x, y],
    [(x + toX) / 2 + (x === toX ? bow / 2 : 0), (y + toY) / 2 + (y === toY ? bow : 0)],
    [toX, toY],
  ];
}

function microseconds(us) {
  const digits = us < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: us < 100 ? 2 : 0 };
  return `${us.toLocaleString("en-US", digits)} us`;
}

function topologyScene(data, places, cables, plan, most) {
  const [xs, ys] = [0, 1].map((axis) =>
    [...places, ...cables.map(({ points }) => points[1])].map((place) => place[axis]),
  );
  const [[west, east], [north, south]] = [xs, ys].map((all) =>
    [Math.min, Math.max].map((pick) => all.reduce((a, b) => pick(a, b))),
  );
  const margin = 1 + (south - north) / 8;
  const ordered = cables.toSorted((a, b) => a.busy[plan] - b.busy[plan]);
  let pixel = 1;
  return {
    label: "The cluster's links, coloured by load. The table of links has the same figures.",
    home: [west - 0.6, north - margin, east - west + 1.2, south - north + margin + 0.6],
    scales: ({ width, height }) => [0.3 * Math.min(width / (east - west + 2), height / (south - north + 2)), 200],
    describe(x, y) {
      const near = ([atX, atY]) => Math.hypot(atX - x, atY - y) < 7 * pixel;
      const node = places.findIndex(near);
      if (node >= 0) return data.nodes[node];
      const along = ([a, b, c], t) =>
        [0, 1].map((axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * b[axis] + t * t * c[axis]);
      const passes = ({ points }) => Array.from({ length: 40 }, (_, at) => at / 40).some((t) => near(along(points, t)));
      const cable = ordered.length < 5000 && ordered.findLast(passes);
      const figures = cable && `${count(cable.gbs)} GB/s, busy for ${microseconds(cable.busy[plan])}, simulated`;
      return cable && `${data.nodes[cable.from]} and ${data.nodes[cable.to]}\n${figures}`;
    },
    paint(context, view) {
      const [colours, screen] = [palette(), ([x, y]) => [(x - view.x) * view.scale, (y - view.y) * view.scale]];
      const radius = clamp(view.scale * 0.36, 1, 13);
      pixel = 1 / view.scale;
      for (const { points, busy } of ordered) {
        const [share, [start, pull, end]] = [busy[plan] / most, points.map(screen)];
        context.beginPath();
        context.moveTo(...start);
        context.quadraticCurveTo(...pull, ...end);
        context.setLineDash(share > 0 ? [] : [3, 3]);
        context.lineWidth = 1 + share * Math.min(3, radius / 2);
        if (share > 0 && radius > 3) {
          Object.assign(context, { strokeStyle: colours.seam, lineWidth: context.lineWidth + 1 }).stroke();
          context.lineWidth -= 1;
        }
        context.strokeStyle = share > 0 ? `rgb(${HEAT[Math.round(255 * share)]})` : colours.seam;
        context.stroke();
      }
      context.textAlign = "center";
      places.map(screen).forEach(([x, y], node) => {
        const [isGpu, size] = [node < data.gpus, node < data.gpus ? radius : Math.max(3, 0.7 * radius)];
        context.beginPath();
        context.roundRect(x - size, y - size, 2 * size, 2 * size, isGpu ? size : 1);
        context.fillStyle = isGpu ? colours.ink : colours.other;
        context.fill();
        context.fillStyle = colours.card;
        if (isGpu && radius >= 8) context.fillText(node, x, y + 1, 2 * radius);
      });
    },
  };
}

function drawTopology(figure, data) {
  const [places, cables] = [gridPlaces(data) ?? tierPlaces(data), new Map()];
  for (const [a, b, , gbs, ...bytes] of data.links) {
    const [from, to] = [Math.min(a, b), Math.max(a, b)];
    const key = from * data.nodes.length + to;
    const straight = [places[from], [0, 1].map((axis) => (places[from][axis] + places[to][axis]) / 2), places[to]];
    if (!cables.has(key))
      cables.set(key, {
        from,
        to,
        gbs,
        busy: [0, 0],
        points: to < data.gpus ? curve(places[from], places[to]) : straight,
      });
    cables.get(key).busy = cables.get(key).busy.map((us, plan) => Math.max(us, (bytes[plan] ?? 0) / (1e3 * gbs)));
  }
  const most = [...cables.values()].reduce((most, { busy }) => Math.max(most, ...busy), 1e-9);
  const plans = ["This plan", "NCCL"].map((name, plan) => [name, plan]).filter(([, plan]) => data.times[plan] !== null);
  const views = plans.map(([name, plan]) => {
    const view = new Viewport(topologyScene(data, places, [...cables.values()], plan, most));
    view.element.append(element("h3", {}, `${name}: ${microseconds(data.times[plan])}`, mark("simulated")));
    return view;
  });
  const all = (act) => () => views.forEach(act);
  const zooms = [
    ["+", 2, "Zoom in"],
    ["\u2212", 0.5, "Zoom out"],
  ].map(([label, by, title]) =>
    button(
      label,
      all((view) => view.zoom(by)),
      title,
    ),
  );
  figure.append(
    element(
      "div",
      { className: "tools" },
      element(
        "span",
        {},
        ...zooms,
        button(
          "All",
          all((view) => view.fit(view.scene.home)),
        ),
      ),
    ),
    element("div", { className: "stage" }, ...views.map((view) => view.element)),
    element(
      "div",
      { className: "legend" },
      heatLegend("0", `${microseconds(most)} busy`, "simulated"),
      "\u25cf GPU, \u25a0 switch or NIC. Dashed links are idle.",
    ),
    keyList(...VIEW_KEYS),
  );
  return Promise.all(views.map((view) => view.ready));
}
