// What is where on the wafers. They lie side by side in one plane, whose unit is a PE.

/** Ports are numbered north, south, east, west, and then the ramp. */
const RAMP = 4;
const STEPS = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
];

const inSpan = ([start, end, period, run], at) => at >= start && at < end && (at - start) % period < run;

class Region {
  constructor(data, number, left) {
    Object.assign(this, data, { number, left });
    [this.width, this.height] = data.size;
    // The physical rows, and which of them each logical row is. The others relay.
    const relaying = new Set(data.relays[0]);
    this.lines = data.rows;
    this.computing = data.rows.map((_, line) => line).filter((line) => !relaying.has(line));
    this.rows = this.computing.map((line) => data.rows[line]);
    const [west, east] = [0, this.width - 1].map((x) => this.lines.map((runs) => this.along(runs, x)));
    const least = Math.min(...west);
    this.box = [least, this.top, Math.max(...east) + 1 - least, this.lines.length];
    const ofRow = (line) =>
      this.lines[line].map(([x, physical], at, row) => {
        return [left + physical, this.top + line, (row[at + 1]?.[0] ?? this.width) - x, 1];
      });
    this.relayRects = [...data.relays[0].flatMap(ofRow), ...data.relays[1].map(([x, y]) => [left + x, y, 1, 1])];
  }

  along(runs, x) {
    const [first, physical] = runs[lastAtMost(runs, x, (run) => run[0])];
    return this.left + physical + x - first;
  }

  /** Where in the plane a logical PE lies. */
  column(x, y) {
    return this.along(this.rows[y], x);
  }

  /** The physical row of a logical one. */
  row(y) {
    return this.top + this.computing[y];
  }

  /** The last logical row at or above a physical one, or -1. */
  rowAbove(row) {
    return lastAtMost(this.computing, row - this.top);
  }

  /** The logical position that lies at a place in the plane, if one does. */
  position(column, row) {
    const y = this.rowAbove(row);
    const x = y >= 0 && this.row(y) === row ? this.logical(column, y) : undefined;
    return x === undefined ? undefined : [x, y];
  }

  /** Visits each run of consecutive PEs in a row, with its first and its end column and its place in the plane. */
  runs(y, visit) {
    this.rows[y].forEach(([x, physical], at, row) => visit(x, row[at + 1]?.[0] ?? this.width, this.left + physical));
  }

  /** The logical column that lies at a place in the plane, if one does. */
  logical(column, y) {
    const row = this.rows[y] ?? [];
    const at = lastAtMost(row, column - this.left, (run) => run[1]);
    const x = at < 0 ? Infinity : row[at][0] + column - this.left - row[at][1];
    return x < (row[at + 1]?.[0] ?? this.width) ? x : undefined;
  }

  /** The ways in the plane from a PE to its neighbours to the east and the south, if they take spare wires or relays. */
  spares(x, y) {
    const [own, far] = [[this.column(x, y), this.row(y)], []];
    if (x + 1 < this.width && this.column(x + 1, y) !== own[0] + 1) far.push([own, [this.column(x + 1, y), own[1]]]);
    if (y + 1 < this.height) {
      const lines = this.lines.slice(this.computing[y], this.computing[y + 1] + 1);
      const way = lines.map((runs, down) => [this.along(runs, x), own[1] + down]);
      if (way.length > 2 || way[1][0] !== own[0]) far.push(way);
    }
    return far;
  }

  /** For each PE, row by row: one more than the number of the route that a colour starts with, or 0. */
  routesOf(colour) {
    if (this.routed?.colour !== colour) {
      const numbers = new Uint32Array(this.width * this.height);
      for (const [, [xs, ys], route] of this.spans.filter((span) => span[0] === colour)) {
        for (let y = ys[0]; y < Math.min(ys[1], this.height); y++) {
          if (!inSpan(ys, y)) continue;
          for (let x = xs[0]; x < Math.min(xs[1], this.width); x++)
            if (inSpan(xs, x)) numbers[y * this.width + x] = route + 1;
        }
      }
      this.routed = { colour, numbers };
    }
    return this.routed.numbers;
  }

  /** The rectangle in the plane that holds some of its columns and rows. */
  hull([[first, end], [top, bottom]]) {
    if (first >= end || top >= bottom) return undefined;
    const rows = Array.from({ length: bottom - top }, (_, at) => top + at);
    const west = Math.min(...rows.map((y) => this.column(first, y)));
    const east = Math.max(...rows.map((y) => this.column(end - 1, y)));
    return [west, this.row(top), east + 1 - west, this.row(bottom - 1) + 1 - this.row(top)];
  }

  /** A function from a PE to its level in a heat map. */
  levels(layer) {
    const { edges, levels } = layer.grids[this.number];
    const [columns, rows] = edges.map((cuts, axis) =>
      Uint16Array.from({ length: this.size[axis] }, (_, at) => lastAtMost(cuts, at)),
    );
    return (x, y) => levels[rows[y] * (edges[0].length - 1) + columns[x]];
  }

  /** A picture with a pixel for each PE, in the colour that `shade` gives it, if any. */
  bitmap(shade) {
    const [left, , width, height] = this.box;
    const image = new ImageData(width, height);
    const pixels = image.data;
    for (let y = 0; y < this.height; y++) {
      this.runs(y, (first, end, column) => {
        for (let x = first, at = 4 * (this.computing[y] * width + column - left); x < end; x++, at += 4) {
          const colour = shade(x, y);
          if (!colour) continue;
          pixels[at] = colour[0];
          pixels[at + 1] = colour[1];
          pixels[at + 2] = colour[2];
          pixels[at + 3] = 255;
        }
      });
    }
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }
}

class Wafers {
  constructor(atlas) {
    Object.assign(this, atlas);
    this.pitch = Math.ceil(this.size[0] * 1.08);
    this.regions = atlas.regions.map((data, number) => new Region(data, number, data.wafer * this.pitch));
    this.whole = [0, 0, this.pitch * (this.wafers.length - 1) + this.size[0], this.size[1]];
    const turns = this.wires.flatMap(({ wafer, corners }) => corners.map(([x, y]) => [wafer * this.pitch + x, y, 1, 1]));
    const boxes = [...this.regions.map(({ box }) => box), ...turns];
    const [west, north] = [0, 1].map((axis) => boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity));
    const [east, south] = [0, 1].map((axis) => boxes.reduce((most, box) => Math.max(most, box[axis] + box[axis + 2]), 0));
    this.used = [west, north, east - west, south - north];
    // A route's ports in and out, over all its switch positions, as bits.
    this.ports = this.routes.map(([, all]) =>
      all.reduce(([ins, outs], it) => [ins | (1 << it[0]), outs | it[1]], [0, 0]),
    );
    const colours = new Set(this.wires.map((wire) => wire.colour));
    this.regions.forEach((region) => region.spans.forEach((span) => colours.add(span[0])));
    this.colours = [...colours].sort((a, b) => a - b);
  }

  /** The physical PE at a point, with its region and logical position if it has them. */
  at(across, down) {
    const [column, row] = [Math.floor(across), Math.floor(down)];
    const wafer = Math.floor(column / this.pitch);
    const physical = [column - wafer * this.pitch, row];
    if (!this.wafers[wafer] || physical[0] >= this.size[0] || row < 0 || row >= this.size[1]) return undefined;
    const covers = ([x, y, width, height]) =>
      physical[0] >= x && physical[0] < x + width && row >= y && row < y + height;
    const region = this.regions.find((it) => it.position(column, row));
    const isRelay = ([x, y, width]) => row === y && column >= x && column < x + width;
    const relayOf = region ? undefined : this.regions.find((it) => it.relayRects.some(isRelay));
    const logical = region?.position(column, row);
    return { wafer, physical, column, region, logical, relayOf, isDead: this.wafers[wafer].rects.some(covers) };
  }

  /** The wires that pass within so many PEs of one. */
  wiresNear({ wafer, physical }, reach = 0) {
    const passes = (from, to) =>
      physical.every((at, axis) => {
        return at >= Math.min(from[axis], to[axis]) - reach && at <= Math.max(from[axis], to[axis]) + reach;
      });
    const isNear = ({ corners }) => corners.some((corner, at) => passes(corner, corners[at + 1] ?? corner));
    return this.wires.filter((wire) => wire.wafer === wafer && isNear(wire));
  }

  /** A region's name, with its wafer if there are several. */
  regionName(number) {
    return `region ${number}${this.wafers.length > 1 ? ` on wafer ${this.regions[number].wafer}` : ""}`;
  }

  wireName({ ends, colour, words }) {
    const [from, to] = ends.map((it) => this.regionName(it));
    return `Wire from ${from} to ${to}: colour ${colour}, ${count(words)} words a call predicted`;
  }

  /** What a colour carries, and which way its routes lead. */
  colourName(colour) {
    const spans = this.regions.flatMap((region) => region.spans.filter((span) => span[0] === colour));
    const outs = spans.reduce((bits, span) => bits | this.ports[span[2]][1], 0);
    const ways = ["north", "south", "east", "west"].filter((_, port) => (outs >> port) & 1).join(", ");
    const carried = [this.carries[colour], ways && `going ${ways}`].filter(Boolean).join("; ");
    return `Colour ${colour}${carried && `: ${carried}`}`;
  }

  /**
   * The point in the plane that a text names, in any form that the page prints: `PE 3,4 of region 1` is logical, and
   * `(790, 12) of wafer 2` physical. A bare `3,4` is physical, unless nothing is there and the region has such a PE.
   */
  find(text, chosen) {
    const [pair, region, wafer] = [/(\d+)\s*,\s*(\d+)/, /region\s*(\d+)/i, /wafer\s*(\d+)/i].map((it) =>
      text.match(it)?.slice(1).map(Number),
    );
    if (!pair) return undefined;
    const [[x, y], own] = [pair, this.regions[region?.[0] ?? chosen?.region?.number ?? 0]];
    const logical = own && x < own.width && y < own.height ? [own.column(x, y), own.row(y)] : undefined;
    const isPhysical = /^[^,]*\(/.test(text);
    if (!isPhysical && /\bPE\b|region/i.test(text)) return logical;
    const physical = [x + (wafer?.[0] ?? chosen?.wafer ?? 0) * this.pitch, y];
    const there = x < this.size[0] ? this.at(...physical) : undefined;
    const isEmpty = !there?.region && !there?.isDead;
    return (isEmpty && !isPhysical && !wafer && logical) || (there && physical);
  }

  /** Marks the PEs of a region that one colour's links join to a PE: its tree, in all switch positions. */
  tree({ region, logical }, colour) {
    const [numbers, { width, height }] = [region.routesOf(colour), region];
    const [member, open] = [new Uint8Array(numbers.length), [logical[1] * width + logical[0]]];
    if (!numbers[open[0]]) return undefined;
    for (member[open[0]] = 1; open.length > 0;) {
      const pe = open.pop();
      const [ins, outs] = this.ports[numbers[pe] - 1];
      STEPS.forEach(([right, down], port) => {
        const [x, y] = [(pe % width) + right, Math.floor(pe / width) + down];
        const next = y * width + x;
        if (x < 0 || x >= width || y < 0 || y >= height || member[next] || !numbers[next]) return;
        const [theirIns, theirOuts] = this.ports[numbers[next] - 1].map((bits) => bits >> (port ^ 1));
        if ((((outs >> port) & theirIns) | ((ins >> port) & theirOuts)) & 1) {
          member[next] = 1;
          open.push(next);
        }
      });
    }
    return member;
  }
}
