// The panel for one PE: its figures, memory map, routes and code.

function placeName(wafers, { wafer, physical, region, logical, isDead }) {
  const place = `(${physical.join(", ")})${wafers.wafers.length > 1 ? ` of wafer ${wafer}` : ""}`;
  if (region) return `PE ${logical} of region ${region.number}, at ${place}`;
  return `${isDead ? "Dead" : "Unused"} PE at ${place}`;
}

/** A heat map has 256 levels, so a figure that is read from it is close but not exact. */
function reading(layer, { region, logical }) {
  const [least, most] = layer.range;
  return `about ${count(least + (region.levels(layer)(...logical) * (most - least)) / 255)} ${layer.unit}`;
}

function fold(title, open, ...children) {
  return element("details", { open }, element("summary", {}, title), ...children);
}

const listing = (lines) => element("pre", {}, lines.join("\n") || "none");
const padded = (number) => String(number).padStart(6);

const MEMORY_KINDS = [
  ["compute", "arguments and constants"],
  ["move", "temporaries and results"],
  ["other", "code"],
  ["wafer", "free"],
];

function memoryMap(wafers, detail, [x, y]) {
  const holds = ({ cells: [xs, ys] }) => x >= xs[0] && x < xs[1] && y >= ys[0] && y < ys[1];
  const code = detail.usedBytes - detail.codeBytes;
  // An argument's buffer may have margins round its tile, and every PE keeps the room for it.
  const rooms = detail.buffers.filter(([name]) => name.startsWith("argument "));
  const place = (tile) => {
    const room = rooms.find(([, address, bytes]) => address <= tile.address && tile.address < address + bytes);
    const [address, bytes] = room?.slice(1) ?? [tile.address, tile.bytes];
    const remark = holds(tile) ? (bytes > tile.bytes + 3 ? ", with margins" : "") : ", held by other PEs";
    return { address, bytes, name: tile.name + remark };
  };
  const between = (start, end) => {
    const results = new Set(detail.results.filter(([, at]) => at >= start && at < end).map(([name]) => name));
    const isUsed = detail.buffers.some(([, address, bytes]) => address < end && start < address + bytes);
    if (results.size > 0) return `temporaries, and at the end ${[...results].join(", ")}`;
    return isUsed || detail.buffers.length === 0 ? "temporaries" : "padding";
  };
  const parts = [];
  let end = 0;
  for (const { address, bytes, name } of [
    ...detail.tiles.map(place).sort((a, b) => a.address - b.address),
    { address: code, bytes: 0 },
  ]) {
    if (address > end) parts.push([end, address - end, between(end, address), "move"]);
    if (bytes > 0) parts.push([address, bytes, name, "compute"]);
    end = Math.max(end, address + bytes);
  }
  parts.push(
    [code, detail.codeBytes, "code", "other"],
    [detail.usedBytes, wafers.sram - detail.usedBytes, "free", "wafer"],
  );
  const piece = ([, bytes, title, colour]) =>
    element("i", { title, style: `flex: ${bytes}; background: var(--${colour})` });
  const buffer = ([name, address, bytes, live]) =>
    `${padded(address)} ${padded(bytes)}  ${name}; live in ${live.map((run) => run.join("..")).join(", ")}`;
  return [
    fold(
      `Memory: ${count(detail.usedBytes)} of ${count(wafers.sram)} bytes reserved`,
      true,
      element("div", { className: "memory" }, ...parts.map(piece)),
      element("div", { className: "legend" }, ...MEMORY_KINDS.map((it) => swatch(...it))),
      listing([
        "    at  bytes",
        ...parts.map(([address, bytes, name]) => `${padded(address)} ${padded(bytes)}  ${name}`),
      ]),
    ),
    fold(`Buffers: ${count(detail.buffers.length)}`, false, listing(detail.buffers.map(buffer))),
  ];
}

function routeList(wafers, detail, { region, logical: [x, y] }) {
  const covers = ([, [xs, ys]]) => inSpan(xs, x) && inSpan(ys, y);
  const queues = detail.queues.filter(covers);
  const line = ([colour, , route]) => {
    const bound = queues.filter((queue) => queue[0] === colour).map((queue) => `; ${queue[2]}`);
    const carried = detail.carries[colour] ? `\n          for ${detail.carries[colour]}` : "";
    return `colour ${String(colour).padEnd(3)}${wafers.routes[route][0]}${bound.join("")}${carried}`;
  };
  const routes = region.spans.filter(covers).sort((a, b) => a[0] - b[0]);
  const reroutes = detail.reroutes.map((text, number) => `reroute ${number}: ${text}`);
  return fold(`Routes: ${routes.length}`, true, listing([...routes.map(line), ...reroutes]));
}

function codeList({ code, origins }) {
  const starts = new Map(origins);
  const line = (text, at) => `${starts.has(at) ? `; ${starts.get(at)}\n` : ""}${padded(at)}  ${text}`;
  return fold(`Code: ${count(code.length)} instructions`, true, listing(code.map(line)));
}

async function inspect(wafers, pe) {
  const title = element("h3", {}, placeName(wafers, pe));
  const wires = wafers.wiresNear(pe).map((wire) => element("p", {}, wafers.wireName(wire)));
  if (pe.relayOf) {
    const role = `It runs no code, and relays every colour round a hole in ${wafers.regionName(pe.relayOf.number)}.`;
    return [title, element("p", {}, role)];
  }
  if (!pe.region) return [title, element("p", {}, "It runs no code."), ...wires];
  const detail = await (pe.region.unpacked ??= unpack(pe.region.detail));
  const figure = (layer) => element("p", {}, `${layer.name}: ${reading(layer, pe)}`, mark(layer.basis));
  return [
    title,
    ...wafers.layers.map(figure),
    ...wires,
    ...memoryMap(wafers, detail, pe.logical),
    routeList(wafers, detail, pe),
    codeList(detail),
  ];
}
