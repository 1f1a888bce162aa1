// What all the figures share. The page's scripts are one module, in the order that html.rs gives.
// Text from the data only ever becomes a text node, or is painted on a canvas.

/** An element with these properties. A child that is a string becomes text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(label, onclick, title = "") {
  return element("button", { type: "button", onclick, title }, label);
}

function mark(basis) {
  return element("span", { className: `mark ${basis}` }, basis);
}

function swatch(colour, label) {
  return element("span", {}, element("i", { className: "swatch", style: `background: var(--${colour})` }), label);
}

/** A legend's sample of a line or a frame, in a style that style.css has under this name. */
function sample(kind, label) {
  return element("span", {}, element("i", { className: `sample ${kind}` }), label);
}

/** Pairs of keys and what they do. */
function keyList(...pairs) {
  const key = ([keys, action]) => element("span", {}, ...keys.map((it) => element("kbd", {}, it)), action);
  return element("div", { className: "legend keys" }, ...pairs.map(key));
}

const VIEW_KEYS = [
  [["\u2190", "\u2192", "\u2191", "\u2193"], "or a drag: pan"],
  [["+", "\u2212"], "or the wheel, after a click or with Ctrl: zoom"],
];

async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const count = (number) => Math.round(number).toLocaleString("en-US");
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** The style sheet's colours, for a canvas. */
function palette() {
  const style = getComputedStyle(document.documentElement);
  return new Proxy({}, { get: (known, name) => (known[name] ??= style.getPropertyValue(`--${name}`)) });
}

const VIRIDIS = [
  [68, 1, 84],
  [71, 45, 123],
  [59, 82, 139],
  [44, 114, 142],
  [33, 145, 140],
  [40, 174, 128],
  [94, 201, 98],
  [173, 220, 48],
  [253, 231, 37],
];

/** The colour of each level from 0 to 255. Lightness rises with the level, so the scale needs no colour vision. */
const HEAT = Array.from({ length: 256 }, (_, level) => {
  const place = (level / 255) * (VIRIDIS.length - 1);
  const below = Math.min(Math.floor(place), VIRIDIS.length - 2);
  return VIRIDIS[below].map((low, part) => Math.round(low + (VIRIDIS[below + 1][part] - low) * (place - below)));
});

function heatLegend(least, most, basis) {
  const style = `background: linear-gradient(to right, ${VIRIDIS.map((it) => `rgb(${it})`)})`;
  return element("span", {}, least, element("i", { className: "ramp", style }), most, mark(basis));
}

/** The last index whose key is at most `value`, in a list that is in order; or -1. */
function lastAtMost(list, value, key = (item) => item) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(list[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
