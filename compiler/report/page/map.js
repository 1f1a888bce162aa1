// The map. A region is one bitmap, with a pixel for each PE; links and arrows are drawn only where there is room for them.

/** The pixels for a PE from which its links, and then its coordinates, are drawn. */
const [LINK_SCALE, LABEL_SCALE] = [9, 64];
/** A router's part in a colour: it takes words from its core, gives them to it, does both, or passes them on. */
const ROLES = [
  ["passes on", [133, 141, 153]],
  ["sends", [230, 159, 0]],
  ["receives", [86, 180, 233]],
  ["both", [0, 114, 178]],
];

/** From afar, the view of the regions tints the PEs that have a spare wire. */
const SPARE = [204, 121, 167];

class WaferMap {
  label = "Map of the wafer. Arrow keys pan, plus and minus zoom, and Enter inspects the PE in the middle.";

  constructor(wafers, panel) {
    Object.assign(this, { wafers, panel, home: wafers.used, layer: wafers.layers[0], colour: undefined, bitmaps: [] });
    this.view = new Viewport(this);
    this.marked = [];
    this.choose(undefined);
    selection.listeners.push(() => this.mark());
  }

  /** Finds the PEs of the selected op or region, and shows the whole program if none of them is in view. */
  mark() {
    const box = (it) => {
      if (selection.op === undefined) return it.number === selection.region && it.box;
      return it.ops[selection.op] && it.hull(it.ops[selection.op]);
    };
    this.marked = this.wafers.regions.map(box).filter(Boolean);
    const { x: west, y: north, width, height } = this.view;
    const [east, south] = this.view.locate(width, height);
    const isSeen = ([x, y, across, down]) => x < east && x + across > west && y < south && y + down > north;
    if (this.marked.length > 0 && !this.marked.some(isSeen)) this.view.fit(this.wafers.used);
    if (!isSelecting()) this.choose(undefined);
    this.view.redraw();
  }

  scales({ width, height }) {
    return [0.5 * Math.min(width / this.wafers.whole[2], height / this.wafers.whole[3]), Math.min(width, height)];
  }

  /** Shows a heat map, a colour, or only the regions. */
  show(layer, colour) {
    Object.assign(this, { layer, colour, bitmaps: [] });
    this.tree = colour !== undefined && this.chosen?.region ? this.wafers.tree(this.chosen, colour) : undefined;
    this.view.redraw();
  }

  describe(x, y) {
    const pe = this.wafers.at(x, y);
    const route = pe?.region && this.colour !== undefined && this.routeOf(pe.region, ...pe.logical);
    const more = pe?.region && this.layer ? `\n${reading(this.layer, pe)}, ${this.layer.basis}` : "";
    if (!pe) return undefined;
    const near = this.wafers.wiresNear(pe, pe.region ? 0 : Math.floor(3 / this.view.scale));
    const wires = near.slice(0, 2).map((wire) => `\n${this.wafers.wireName(wire)}`);
    return placeName(this.wafers, pe) + (route ? `\n${this.wafers.routes[route - 1][0]}` : more) + wires.join("");
  }

  /** A second click on a PE lets it go. */
  click(x, y) {
    const pe = this.wafers.at(x, y);
    const isChosen = pe && pe.column === this.chosen?.column && pe.physical[1] === this.chosen.physical[1];
    return this.choose(isChosen ? undefined : pe);
  }

  /** The panel is always there, so the map keeps its size and its place. */
  async choose(pe) {
    this.chosen = pe;
    if (this.colour === undefined) this.view.redraw();
    else this.show(this.layer, this.colour);
    const hint = element("p", {}, "Click a PE, or go to one, for its figures, memory, routes and code.");
    const parts = pe ? [button("Clear", () => this.choose(undefined)), ...(await inspect(this.wafers, pe))] : [hint];
    if (pe === this.chosen) this.panel.replaceChildren(...parts);
  }

  routeOf(region, x, y) {
    return region.routesOf(this.colour)[y * region.width + x];
  }

  /** Whether a PE lies outside the tree that has been picked. */
  isAside(region, x, y) {
    return this.tree && !(region === this.chosen.region && this.tree[y * region.width + x]);
  }

  bitmap(region) {
    if (this.layer) {
      const level = region.levels(this.layer);
      return region.bitmap((x, y) => HEAT[level(x, y)]);
    }
    if (this.colour === undefined) return region.bitmap((x, y) => region.spares(x, y).length > 0 && SPARE);
    const roles = this.wafers.ports.map(([ins, outs]) => ROLES[(ins >> RAMP) + 2 * (outs >> RAMP)][1]);
    return region.bitmap((x, y) => !this.isAside(region, x, y) && roles[this.routeOf(region, x, y) - 1]);
  }

  paint(context, view) {
    const { scale } = view;
    const pen = {
      context,
      scale,
      colours: palette(),
      x: (across) => (across - view.x) * scale,
      y: (down) => (down - view.y) * scale,
      seen: [view.x, view.y, ...view.locate(view.width, view.height)],
      rectangle: ([x, y, width, height]) => [pen.x(x), pen.y(y), width * scale, height * scale],
      line: (...points) => points.forEach(([x, y], at) => context[at ? "lineTo" : "moveTo"](pen.x(x), pen.y(y))),
      tag(text, x, y) {
        context.fillStyle = pen.colours.card;
        context.fillRect(x, y, context.measureText(text).width + 6, 15);
        context.fillStyle = pen.colours.ink;
        context.fillText(text, x + 3, y + 8);
      },
      stroke(colour, width, dashes, trace) {
        context.beginPath();
        trace();
        Object.assign(context, { strokeStyle: colour, lineWidth: width });
        context.setLineDash(dashes);
        context.stroke();
      },
    };
    const isSeen = ({ box: [x, y, width, height] }) =>
      x < pen.seen[2] && x + width > pen.seen[0] && y < pen.seen[3] && y + height > pen.seen[1];
    const [regions, lefts] = [
      this.wafers.regions.filter(isSeen),
      this.wafers.wafers.map((_, at) => at * this.wafers.pitch),
    ];
    context.fillStyle = pen.colours.wafer;
    lefts.forEach((left) => context.fillRect(...pen.rectangle([left, 0, ...this.wafers.size])));
    regions.forEach((region) => this.paintRegion(pen, region));
    lefts.forEach((left) => this.paintGrid(pen, left));
    if (scale >= LINK_SCALE) regions.forEach((region) => this.paintLinks(pen, region));
    this.paintWires(pen);
    lefts.forEach((left, wafer) => this.paintDead(pen, left, this.wafers.wafers[wafer]));
    this.paintMarked(pen, view);
    regions.forEach((region) => this.paintNames(pen, region));
    if (lefts.length > 1) lefts.forEach((left, wafer) => pen.tag(`wafer ${wafer}`, pen.x(left), pen.y(0) - 17));
    if (!this.chosen) return;
    const margin = Math.max(0, 4 / scale - 0.5);
    const frame = pen.rectangle([
      this.chosen.column - margin,
      this.chosen.physical[1] - margin,
      1 + 2 * margin,
      1 + 2 * margin,
    ]);
    pen.stroke(pen.colours.card, 5, [], () => context.rect(...frame));
    pen.stroke(pen.colours.ink, 2, [], () => context.rect(...frame));
  }

  /** Veils all but the selected PEs, and frames those. */
  paintMarked({ context, colours, rectangle, stroke }, { width, height }) {
    if (this.marked.length === 0) return;
    const boxes = this.marked.map(rectangle).map(([x, y, ...sides]) => [x, y, ...sides.map((it) => Math.max(it, 3))]);
    const trace = () => boxes.forEach((box) => context.rect(...box));
    context.beginPath();
    context.rect(0, 0, width, height);
    trace();
    Object.assign(context, { fillStyle: colours.card, globalAlpha: 0.65 });
    context.fill("evenodd");
    context.globalAlpha = 1;
    stroke(colours.card, 5, [], trace);
    stroke(colours.ink, 2.5, [6, 4], trace);
  }

  paintRegion({ context, colours, scale, rectangle }, region) {
    context.fillStyle = colours.relay;
    context.beginPath();
    region.relayRects.forEach((rect) => context.rect(...rectangle(rect)));
    context.fill();
    if (!this.layer) {
      context.fillStyle = this.colour === undefined ? colours.region : colours.card;
      context.beginPath();
      region.rows.forEach((_, y) =>
        region.runs(y, (first, end, column) => context.rect(...rectangle([column, region.row(y), end - first, 1]))),
      );
      context.fill();
    }
    if (!this.layer && this.colour === undefined && scale >= LINK_SCALE) return;
    context.imageSmoothingEnabled = scale < 1;
    context.globalAlpha = this.layer || scale < LINK_SCALE ? 1 : 0.55;
    context.drawImage((this.bitmaps[region.number] ??= this.bitmap(region)), ...rectangle(region.box));
    context.globalAlpha = 1;
  }

  /** The PEs' borders, and the seams between reticles. */
  paintGrid({ context, colours, scale, seen, line, stroke }, left) {
    const [width, height] = this.wafers.size;
    const [west, north] = [Math.max(0, seen[0] - left), Math.max(0, seen[1])];
    const [east, south] = [Math.min(width, seen[2] - left), Math.min(height, seen[3])];
    const lines = ([across, down]) => {
      if (west > east || north > south) return;
      for (let x = Math.ceil(west / across) * across; x <= east; x += across)
        line([left + x, north], [left + x, south]);
      for (let y = Math.ceil(north / down) * down; y <= south; y += down) line([left + west, y], [left + east, y]);
    };
    if (scale >= LINK_SCALE) stroke(colours.page, Math.min(3, scale / 20), [], () => lines([1, 1]));
    context.globalAlpha = scale < LINK_SCALE ? 0.7 : 1;
    stroke(colours.seam, scale < LINK_SCALE ? 1 : 3, [], () => lines(this.wafers.reticle));
    context.globalAlpha = 1;
  }

  /** Visits the PEs of a region that are in view, or beside it. */
  eachSeen({ seen }, region, visit) {
    for (let y = Math.max(0, region.rowAbove(seen[1] - 1)); y <= region.rowAbove(seen[3] + 1); y++) {
      region.runs(y, (first, end, column) => {
        const last = Math.min(end, first + seen[2] + 3 - column);
        for (let x = Math.max(first, first + Math.floor(seen[0]) - 3 - column); x < last; x++) visit(x, y);
      });
    }
  }

  paintLinks(pen, region) {
    const { context, colours, scale, line, stroke } = pen;
    const has = (x, y) => x >= 0 && x < region.width && y >= 0 && y < region.height;
    const middle = (x, y) => [region.column(x, y) + 0.5, region.row(y) + 0.5];
    const trace = (way) => way.slice(1).forEach((to, at) => line(...[way[at], to].map(([x, y]) => [x + 0.5, y + 0.5])));
    const spares = () =>
      this.eachSeen(pen, region, (x, y) => region.spares(x, y).forEach(trace));
    const width = clamp(scale / 16, 1, 3);
    stroke(colours.card, width + 2, [], spares);
    stroke(colours.spare, width, [], spares);
    if (this.colour === undefined) return;
    const arrows = (aside) =>
      this.eachSeen(pen, region, (x, y) => {
        const route = this.routeOf(region, x, y);
        if (!route || Boolean(this.isAside(region, x, y)) !== aside) return;
        const [[ins, outs], from] = [this.wafers.ports[route - 1], middle(x, y)];
        STEPS.forEach(([right, down], port) => {
          if (!((outs >> port) & 1)) return;
          const to = has(x + right, y + down) ? middle(x + right, y + down) : [from[0] + right, from[1] + down];
          const [length, [dx, dy]] = [
            Math.hypot(to[0] - from[0], to[1] - from[1]),
            [0, 1].map((axis) => to[axis] - from[axis]),
          ];
          const near = (back, side) => [
            to[0] - (back * dx + side * dy) / length,
            to[1] - (back * dy - side * dx) / length,
          ];
          line(from, to);
          line(near(0.5, 0.13), near(0.3, 0), near(0.5, -0.13));
        });
        const [across, down, radius] = [pen.x(from[0]), pen.y(from[1]), 0.13 * scale];
        if (ins >> RAMP) context.rect(across - 1.4 * radius, down - 1.4 * radius, 2.8 * radius, 2.8 * radius);
        if (outs >> RAMP) context.roundRect(across - radius, down - radius, 2 * radius, 2 * radius, radius);
      });
    stroke(colours.seam, 1, [], () => arrows(true));
    stroke(colours.ink, clamp(scale / 24, 1, 2.5), [], () => arrows(false));
  }

  /** Each wire ends in an arrowhead. Where it leaves or enters a wafer, a tag names the region at its other end. */
  paintWires(pen) {
    const { colours, scale, line, stroke } = pen;
    const wires = this.wafers.wires.filter(({ colour }) => this.colour === undefined || colour === this.colour);
    const points = ({ wafer, corners }) => corners.map(([x, y]) => [wafer * this.wafers.pitch + x + 0.5, y + 0.5]);
    const trace = (wire) => {
      const all = points(wire);
      const [from, to] = [all.at(-2), all.at(-1)];
      const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
      const [dx, dy] = [0, 1].map((axis) => (clamp(scale / 2, 3, 8) * (to[axis] - from[axis])) / length / scale);
      line(...all);
      if (length > 0) line([to[0] - dx - dy, to[1] - dy + dx], to, [to[0] - dx + dy, to[1] - dy - dx]);
    };
    stroke(colours.move, clamp(scale / 6, 1, 4), [], () => wires.forEach(trace));
    const tagged = [];
    for (const wire of scale < 1 ? [] : wires) {
      const [leaves, enters] = [1, 0].map((end) => this.wafers.regions[wire.ends[end]].wafer !== wire.wafer);
      if (!leaves && !enters) continue;
      const [across, down] = points(wire).at(leaves ? -1 : 0);
      const [x, y] = [pen.x(across) + 4, pen.y(down) + 4];
      const text = `${leaves ? "to" : "from"} ${this.wafers.regionName(wire.ends[leaves ? 1 : 0])}`;
      const covers = (it) => Math.abs(it.x - x) < 160 && Math.abs(it.y - y) < (it.text === text ? 200 : 16);
      if (tagged.some(covers)) continue;
      tagged.push({ x, y, text });
      pen.tag(text, x, y);
    }
  }

  paintDead({ context, colours, scale, seen, line, stroke, rectangle }, left, { rects, links }) {
    const near = ([x, y, width = 2, height = 2]) =>
      left + x < seen[2] && left + x + width > seen[0] && y < seen[3] && y + height > seen[1];
    const [dead, cut] = [rects.filter(near), links.filter(([x, y]) => near([x, y]))];
    context.fillStyle = colours.dead;
    for (const [x, y, width, height] of dead) {
      const [across, down, ...sides] = rectangle([left + x, y, width, height]);
      context.fillRect(across, down, ...sides.map((side) => Math.max(side, 1.5)));
    }
    const cross = ([x, y, width, height]) => {
      line([left + x, y], [left + x + width, y + height]);
      line([left + x + width, y], [left + x, y + height]);
    };
    stroke(colours.page, 1.5, [], () =>
      dead.filter((it) => Math.min(it[2], it[3]) * scale >= LINK_SCALE).forEach(cross),
    );
    const bar = ([x, y, isSouth]) => line(isSouth ? [left + x, y + 1] : [left + x + 1, y], [left + x + 1, y + 1]);
    stroke(colours.dead, clamp(scale / 5, 1.5, 8), [], () => cut.forEach(bar));
  }

  paintNames(pen, region) {
    const { context, colours, scale, rectangle, stroke, tag } = pen;
    const [x, y, width, height] = rectangle(region.box);
    if (scale < LINK_SCALE)
      stroke(colours.ink, 1, [], () => context.rect(x, y, Math.max(width, 3), Math.max(height, 3)));
    if (scale >= LABEL_SCALE) {
      const name = (x, y) => tag(`PE ${x},${y}`, pen.x(region.column(x, y)) + 3, pen.y(region.row(y)) + 3);
      this.eachSeen(pen, region, name);
    } else if (this.wafers.regions.length > 1 && width > 24 && height > 18) {
      tag(width > 90 ? `region ${region.number}` : `${region.number}`, Math.max(x, 0) + 1, Math.max(y, 0) + 1);
    }
  }
}

function mapLegend({ wafers, layer, colour }) {
  const role = ([name, shade]) =>
    element("span", {}, element("i", { className: "swatch", style: `background: rgb(${shade})` }), name);
  const routes = [wafers.colourName(colour), ...ROLES.map(role), "\u25a1 from the core, \u25cb to it. Click a PE to pick its tree."];
  const own = layer
    ? [heatLegend(count(layer.range[0]), `${count(layer.range[1])} ${layer.unit}`, layer.basis)]
    : colour === undefined
      ? [swatch("region", "PE in a region")]
      : routes;
  const always = [
    ["wafer", "unused PE"],
    ["dead", "dead PE (crossed) or link (bar)"],
    ["spare", "spare wire"],
    ["seam", "reticle seam"],
  ];
  if (wafers.regions.some((region) => region.relayRects.length > 0)) always.push(["relay", "relay round a hole"]);
  if (wafers.wires.length > 0) always.push(["move", "wire, with an arrow where it leads"]);
  const frames = [sample("outline", "region"), sample("marked", "inspected PE"), sample("dashed", "PEs of the selection")];
  return [...own, ...always.map((it) => swatch(...it)), ...frames];
}

function drawMap(figure, atlas) {
  const [wafers, panel] = [new Wafers(atlas), element("aside", { className: "inspector" })];
  const [map, legend] = [new WaferMap(wafers, panel), element("div", { className: "legend" })];
  const layers = [...wafers.layers, undefined].map((layer) => [
    layer,
    button(layer?.name ?? "Regions", () => choose(layer)),
  ]);
  const named = wafers.colours.map((it) => new Option(wafers.colourName(it), it));
  const options = [new Option("Routes of a colour", ""), ...named];
  const onchange = () => choose(undefined, colours.value === "" ? undefined : Number(colours.value));
  const colours = element("select", { ariaLabel: "Routes of a colour", onchange }, ...options);

  function choose(layer, colour) {
    map.show(layer, colour);
    layers.forEach(([own, it]) => (it.ariaPressed = String(own === layer && colour === undefined)));
    colours.value = colour ?? "";
    legend.replaceChildren(...mapLegend(map));
  }

  function seek() {
    const point = wafers.find(where.value, map.chosen);
    const region = wafers.regions[where.value.match(/^\s*region\s*(\d+)\s*$/i)?.[1]];
    const forms = `Give a place that exists, such as "PE 0,0 of region 0", "(${wafers.size[0] - 1}, 0)" or "region 0"`;
    where.setCustomValidity(point || region || where.value.trim() === "" ? "" : forms);
    where.reportValidity();
    if (region) {
      map.view.fit(region.box);
      select({ region: region.number });
    } else if (point) {
      map.view.fit([point[0] - 4, point[1] - 4, 9, 9]);
      map.choose(wafers.at(...point));
    }
  }

  const where = element("input", {
    placeholder: "Go to PE 3,4 or (x, y)",
    ariaLabel: "Go to a PE or a region",
    size: 20,
    oninput: () => where.setCustomValidity(""),
    onkeydown: ({ key }) => key === "Enter" && seek(),
  });
  const fits = [button("Program", () => map.view.fit(wafers.used)), button("Wafer", () => map.view.fit(wafers.whole))];
  const groups = [layers.map((it) => it[1]), [colours], [...map.view.buttons(), ...fits], [where]];
  const tools = element("div", { className: "tools" }, ...groups.map((group) => element("span", {}, ...group)));
  const keys = keyList(...VIEW_KEYS, [["Enter"], "inspect the PE in the middle"], [["Esc"], "clear"]);
  figure.append(tools, element("div", { className: "stage" }, map.view.element, panel), legend, keys);
  choose(map.layer);
  return map.view.ready;
}
