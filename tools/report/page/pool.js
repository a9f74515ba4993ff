// One pool's charts, and how they answer the pointer and the keys.

class PoolView {
  constructor(pool) {
    this.pool = pool;
    this.boxes = runningSums(pool.boxes);
    this.steps = runningSums(pool.steps);
    this.overlaps = runningSums(pool.overlaps);
    this.root = byId("pools").appendChild(byId("pool").content.firstElementChild.cloneNode(true));
    const charts = [...this.root.querySelectorAll("canvas")].map((canvas) => new Chart(canvas));
    [this.map, this.ruler, this.load, this.fragmentation] = charts;
    this.painter = new BufferMap(this);

    // A capacity far above the peak would flatten the plan.
    const used = Math.max(1, pool.peak ?? pool.load);
    this.addresses = new Interval(1.02 * (pool.capacity <= 2 * used ? Math.max(used, pool.capacity) : used));
    // Of buffers that share bytes, the smaller is painted last, and then the shorter, so that neither is hidden.
    const { size, first, last } = this.boxes;
    this.order = Uint32Array.from(size, (_, box) => box);
    const lengthOf = (box) => last[box] - first[box];
    if (this.overlaps.size.length > 0) this.order.sort((a, b) => size[b] - size[a] || lengthOf(b) - lengthOf(a));
    this.atPeak = new Uint8Array(this.order.length);
    for (const box of pool.at_peak.boxes) this.atPeak[box] = 1;

    this.describe();
    for (const chart of charts) this.listen(chart);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  describe() {
    const { pool } = this;
    this.part("h2").textContent = pool.name;
    this.part(".sentence").textContent = pool.sentence;
    this.part(".limited").hidden = pool.capacity === null || pool.capacity > this.addresses.extent;
    this.part(".moment-name").textContent = data.placed ? "moment that sets the peak" : "fullest moment";
    for (const part of this.root.querySelectorAll(".placed, .map")) part.hidden = !data.placed;
    this.ruler.canvas.hidden = !isGraph;
    this.ruler.canvas.style.height = `${rulerHeight}px`;
    listFigures(this.part(".figures"), pool.figures);
    if (this.order.length === 0) {
      for (const part of this.root.querySelectorAll("canvas, .legend, .details, details")) part.hidden = true;
      return;
    }
    if (data.placed) listFragmentation(this.part("details"), pool);
    this.part("details").ontoggle = redraw;
  }

  // Once all pools have their widths, and again whenever the grouping changes.
  listBuffers() {
    const { pool, boxes } = this;
    const title = data.placed ? "Live at the peak" : "Live at the fullest moment";
    listBoxes(this, this.part(".buffers"), title, [...pool.at_peak.boxes], "Offset", (box) => boxes.low[box]);
    listGroupsAtPeak(this.part(".groups"), pool.at_peak.groups[grouping.by], pool.at_peak.live);
    const startsSpill = (box) => spills.has(boxes.buffer[box]) && boxes.buffer[box - 1] !== boxes.buffer[box];
    const spilled = spills.size > 0 ? [...this.order.filter(startsSpill)] : [];
    this.part(".spills").hidden = spilled.length === 0;
    listBoxes(this, this.part(".spills"), "Spilled here", spilled, "Cost", (box) => spills.get(boxes.buffer[box]).cost);
  }

  frame(box) {
    const { first, last, low, size } = this.boxes;
    clock.window.frame(clock.at[first[box]], clock.at[last[box]]);
    this.addresses.frame(low[box], low[box] + size[box]);
    this.map.canvas.scrollIntoView({ block: "nearest" });
    redraw();
  }

  draw() {
    const { steps, map, load, fragmentation } = this;
    const bytesLabel = (value, step) => shortBytes(value, clamp(Math.ceil(Math.log10(value / step)) + 2, 4, 12));
    if (map.begin(this.addresses)) {
      this.painter.draw();
      this.drawMarks(map);
      map.axes(bytesLabel, 1, !isGraph);
    }
    drawRuler(this.ruler, this.pool.moment);
    if (load.begin({ from: 0, span: this.addresses.extent })) {
      load.area(steps.time, (step) => steps.live[step], "#9cc3e8");
      this.drawMarks(load);
      load.axes(bytesLabel, 1);
    }
    if (fragmentation.begin({ from: 0, span: 1 })) {
      fragmentation.area(steps.time, (step) => this.external(step), "#f2c879");
      fragmentation.area(steps.time, (step) => this.internal(step), "#8f76cfb0");
      fragmentation.axes((ratio) => `${100 * ratio}%`, 0.5);
    }
  }

  external(step) {
    return share(this.steps.free[step] - this.steps.largest[step], this.steps.free[step]);
  }
  internal(step) {
    return share(this.steps.padding[step], this.steps.live[step] + this.steps.padding[step]);
  }

  drawMarks(chart) {
    const { peak, capacity, moment } = this.pool;
    if (capacity !== null && capacity < (peak ?? this.pool.load)) {
      chart.pen.fillStyle = "#d92d2018";
      chart.pen.fillRect(0, 0, chart.width, clamp(chart.y(capacity), 0, chart.height));
    }
    if (peak !== null) chart.line(0, chart.y(peak), chart.width, chart.y(peak), INK, []);
    const x = chart.x((clock.at[moment] + clock.at[moment + 1]) / 2);
    chart.line(x, 0, x, chart.height, INK, [2, 3]);
    chart.pen.lineWidth = 2;
    if (capacity !== null) chart.line(0, chart.y(capacity), chart.width, chart.y(capacity), "#d92d20", [6, 4]);
  }

  listen(chart) {
    const { canvas } = chart;
    const addresses = chart === this.map ? this.addresses : new Interval(1);
    let dragged = null;
    const zoom = (factor, [x, y], event) => {
      if (!event.altKey) clock.window.zoom(factor, clamp(x, 0, 1));
      if (!event.shiftKey) addresses.zoom(factor, clamp(y, 0, 1));
    };
    const pan = (x, y) => {
      clock.window.pan(x);
      addresses.pan(y);
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      // Browsers turn the wheel sideways while Shift is held, and some count in lines.
      const distance = (event.deltaY || event.deltaX) * (event.deltaMode === 0 ? 1 : 30);
      zoom(Math.exp(distance / 400), chart.locate(event), event);
      redraw();
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      dragged = chart.locate(event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = canvas.onpointercancel = () => (dragged = null);
    canvas.onpointerleave = () => showTip("");
    canvas.ondblclick = showAll;
    canvas.onpointermove = (event) => {
      const [x, y] = chart.locate(event);
      if (dragged) {
        pan(dragged[0] - x, dragged[1] - y);
        dragged = [x, y];
        redraw();
      } else if (x < 0 || x > 1 || (chart !== this.ruler && (y < 0 || y > 1))) {
        showTip("");
      } else {
        const position = clock.window.from + x * clock.window.span;
        const text = chart === this.map && describeBufferAt(this, position, addresses.from + y * addresses.span);
        showTip(text || describeMoment(this, position, chart === this.fragmentation), event);
      }
    };
    canvas.onkeydown = (event) => {
      const move = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] }[event.key];
      const factor = { "+": 0.7, "=": 0.7, "-": 1 / 0.7 }[event.key];
      if (event.ctrlKey || event.metaKey || !(move || factor)) return;
      event.preventDefault();
      if (move) pan(...move);
      else zoom(factor, [0.5, 0.5], {});
      redraw();
    };
  }
}
