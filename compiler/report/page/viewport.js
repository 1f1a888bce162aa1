// A canvas that pans and zooms, by mouse, touch or keyboard. It paints only when something has changed.

class Viewport {
  /**
   * A scene has `label`; `home`, the rectangle that is shown first; `scales()`, the least and most pixels for a unit;
   * `paint(context, view)`; `describe(x, y)`, for the tip; and perhaps `click(x, y)`, and `middle(view)`, the pixel
   * that Enter clicks. If `flat`, only x moves.
   */
  constructor(scene) {
    this.scene = scene;
    this.canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: scene.label });
    this.tip = element("div", { className: "tip", hidden: true });
    this.element = element("div", { className: "view" }, this.canvas, this.tip);
    this.pointers = new Map();
    this.ready = new Promise((resolve) => (this.painted = resolve));
    new ResizeObserver(() => this.resize()).observe(this.element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    this.listen();
  }

  resize() {
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    if (width === 0) return;
    [this.canvas.width, this.canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    [this.width, this.height] = [width, height];
    if (this.scale === undefined || this.fitted) this.fit(this.fitted ?? this.scene.home);
    this.paint();
  }

  /** Shows a rectangle: x, y, width and height. */
  fit(rectangle) {
    const [x, y, width, height] = rectangle;
    const scale = this.scene.flat ? this.width / width : 0.94 * Math.min(this.width / width, this.height / height);
    this.scale = clamp(scale, ...this.scene.scales(this));
    this.x = x + width / 2 - this.width / 2 / this.scale;
    this.y = y + height / 2 - this.height / 2 / this.scale;
    this.fitted = rectangle;
    this.redraw();
  }

  /** From a pixel to the scene. A flat scene keeps y in pixels. */
  locate(x, y) {
    return [this.x + x / this.scale, this.scene.flat ? y : this.y + y / this.scale];
  }

  pan(right, down) {
    [this.x, this.y, this.fitted] = [this.x - right / this.scale, this.y - down / this.scale, null];
    this.redraw();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(-x, -y);
    this.scale = clamp(this.scale * factor, ...this.scene.scales(this));
    this.pan(x, y);
  }

  buttons() {
    return [button("+", () => this.zoom(2), "Zoom in"), button("\u2212", () => this.zoom(0.5), "Zoom out")];
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    if (!this.width) return;
    const context = this.canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.scene.paint(context, this);
    this.painted();
  }

  hover({ offsetX: x, offsetY: y }) {
    const text = this.scene.describe(...this.locate(x, y));
    this.tip.hidden = !text;
    this.tip.textContent = text ?? "";
    this.tip.style.left = `${clamp(x + 14, 0, this.width - this.tip.offsetWidth - 1)}px`;
    const above = y - this.tip.offsetHeight - 8;
    this.tip.style.top = `${y + this.tip.offsetHeight + 14 > this.height ? Math.max(0, above) : y + 14}px`;
  }

  drag(event) {
    const [before, now] = [this.pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
    const other = [...this.pointers.values()].find((it) => it !== before);
    const apart = (a, b) => Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1]));
    this.pointers.set(event.pointerId, now);
    this.dragged += other ? Infinity : apart(before, now);
    this.tip.hidden = true;
    if (other) this.zoom(apart(now, other) / apart(before, other), ...other);
    else this.pan(now[0] - before[0], now[1] - before[1]);
  }

  listen() {
    const canvas = this.canvas;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.dragged = 0;
    };
    canvas.onpointermove = (event) => (this.pointers.has(event.pointerId) ? this.drag(event) : this.hover(event));
    canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    canvas.onpointerup = (event) => {
      this.pointers.delete(event.pointerId);
      if (this.dragged >= 5) return;
      this.hover(event);
      this.scene.click?.(...this.locate(event.offsetX, event.offsetY));
    };
    canvas.onpointerleave = (event) => (this.tip.hidden ||= event.pointerType === "mouse");
    // The wheel scrolls the page until the figure has been clicked, or Ctrl is held, as it is in a trackpad's pinch.
    const wheel = (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(
        Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 300),
        event.offsetX,
        event.offsetY,
      );
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
      const middle = this.scene.middle?.(this) ?? [this.width / 2, this.height / 2];
      if (step) this.pan(...step);
      else if (factor && !event.ctrlKey && !event.metaKey) this.zoom(factor);
      else if (event.key === "Enter") this.scene.click?.(...this.locate(...middle));
      else return;
      event.preventDefault();
    };
  }
}
