// One pool's charts and tables.

const MOST_ROWS = 200;
const aliasBase = new Map(data.aliases);

// A colour as one pixel of an ImageData.
const pixelOf = (colour) =>
  new Uint32Array(Uint8Array.of(...colour.match(/\w\w/g).map((hex) => parseInt(hex, 16)), 255).buffer)[0];
const PIXELS = {
  buffers: data.colours.map(pixelOf),
  ground: pixelOf(GROUND),
  dimmed: pixelOf("#dde2e7"),
  picked: pixelOf("#f79009"),
  edge: pixelOf("#ffffff"),
};

class PoolView {
  constructor(pool) {
    this.pool = pool;
    this.boxes = runningSums(pool.boxes);
    this.steps = runningSums(pool.steps);
    this.root = byId("pools").appendChild(byId("pool").content.firstElementChild.cloneNode(true));
    [this.map, this.load, this.fragmentation] = [...this.root.querySelectorAll("canvas")].map((c) => new Chart(c));

    // A capacity far above the peak would flatten the plan.
    const used = Math.max(1, pool.peak ?? pool.load);
    this.addresses = new Interval(1.02 * (pool.capacity <= 2 * used ? Math.max(used, pool.capacity) : used));
    // An alias is painted after its base, which is no smaller.
    this.order = Uint32Array.from(this.boxes.size, (_, box) => box);
    if (aliasBase.size > 0) this.order.sort((a, b) => this.boxes.size[b] - this.boxes.size[a]);
    this.atPeak = new Uint8Array(this.order.length);
    for (const box of pool.at_peak.boxes) this.atPeak[box] = 1;

    this.describe();
    for (const chart of [this.map, this.load, this.fragmentation]) this.listen(chart);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  describe() {
    const { pool } = this;
    this.part("h2").textContent = pool.name;
    this.part(".limited").hidden = pool.capacity === null || pool.capacity > this.addresses.extent;
    this.part(".moment-name").textContent = data.placed ? "moment that sets the peak" : "fullest moment";
    for (const part of this.root.querySelectorAll(".placed, .map")) part.hidden = !data.placed;
    const over = (pool.peak ?? pool.load) - pool.capacity;
    for (const [name, value, format] of [
      ["Peak", pool.peak, shortBytes],
      ["Load", pool.load, shortBytes],
      ["Waste", pool.waste, percent],
      ["Capacity", pool.capacity, shortBytes],
      [over > 0 ? "Over by" : "To spare", pool.capacity !== null && (data.placed || over > 0) ? Math.abs(over) : null, shortBytes],
    ]) {
      if (value === null) continue;
      const figure = append(this.part(".figures"), "div");
      append(figure, "dt", name);
      append(figure, "dd", format(value)).title = format === percent ? "peak / load − 1" : counted(value, "byte");
    }
    if (this.order.length === 0) {
      for (const part of this.root.querySelectorAll("canvas, .legend, .details")) part.hidden = true;
      append(this.root, "p", "No buffer holds any bytes here.").className = "muted";
      return;
    }
    this.listPeakBuffers();
    if (data.placed) this.listFragmentation();
  }

  listPeakBuffers() {
    const { pool, boxes } = this;
    const table = this.part(".buffers");
    const listed = pool.at_peak.boxes.length > MOST_ROWS ? `; the ${MOST_ROWS} largest` : "";
    this.part(".at-peak").textContent =
      `At time ${data.times[pool.moment]}: ${shortBytes(pool.at_peak.live)} live in ` +
      `${counted(pool.at_peak.boxes.length, "buffer")}${listed}`;
    addRow(table, ["Buffer", "Size", "From", "Until", ...(data.placed ? ["Offset"] : [])], "th");
    for (const box of [...pool.at_peak.boxes].sort((a, b) => boxes.size[b] - boxes.size[a]).slice(0, MOST_ROWS)) {
      const name = data.names[boxes.buffer[box]];
      const cells = [name, shortBytes(boxes.size[box]), data.times[boxes.first[box]], data.times[boxes.last[box]]];
      const row = addRow(table, data.placed ? [...cells, grouped(boxes.low[box])] : cells);
      row.title = name;
      row.tabIndex = 0;
      row.onclick = () => {
        pick([boxes.buffer[box]]);
        this.frame(box);
      };
      row.onkeydown = (event) => event.key === "Enter" && row.click();
    }
  }

  listFragmentation() {
    const { at_peak: peak, mean } = this.pool;
    const measures = this.part(".measures");
    addRow(measures, ["", "At the peak", "Mean over time"], "th");
    addRow(measures, ["Utilisation", percent(peak.utilisation), percent(mean.utilisation)]);
    addRow(measures, ["Internal (padding)", percent(peak.internal), percent(mean.internal)]);
    addRow(measures, ["External (1 − largest / free)", percent(peak.external), percent(mean.external)]);
    addRow(measures, ["Free bytes", shortBytes(peak.free), ""]);
    addRow(measures, ["Largest free block", shortBytes(peak.largest_free), ""]);
    const histogram = this.part(".histogram");
    if (peak.free === 0) {
      addRow(histogram, ["None: the pool is full."]);
      return;
    }
    addRow(histogram, ["Size", "Blocks", "Bytes", ""], "th");
    for (const { from, count, bytes } of peak.free_blocks) {
      const row = addRow(histogram, [`${shortBytes(from)} to ${shortBytes(2 * from)}`, grouped(count), shortBytes(bytes), ""]);
      const bar = append(row.lastChild, "div");
      bar.className = "bar";
      bar.style.width = `${(100 * bytes) / peak.free}%`;
    }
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
      this.paintBuffers();
      this.drawMarks(map);
      map.axes(bytesLabel, 1);
    }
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
    if (peak !== null) chart.line(0, chart.y(peak), chart.width, chart.y(peak), INK, []);
    const x = chart.x((clock.at[moment] + clock.at[moment + 1]) / 2);
    chart.line(x, 0, x, chart.height, INK, [2, 3]);
    chart.pen.lineWidth = 2;
    if (capacity !== null) chart.line(0, chart.y(capacity), chart.width, chart.y(capacity), "#d92d20", [6, 4]);
  }

  // Writes pixels directly. The cost is then the buffers plus the pixels, far below that of a canvas call for each.
  paintBuffers() {
    const { map, addresses, order } = this;
    const { buffer, first, last, low, size } = this.boxes;
    const scale = devicePixelRatio;
    const width = Math.round(map.width * scale);
    const height = Math.round(map.height * scale);
    if (this.image?.width !== width || this.image.height !== height) this.image = new ImageData(width, height);
    const pixels = new Uint32Array(this.image.data.buffer).fill(PIXELS.ground);
    const { at, window: { from, span } } = clock;
    const perTime = width / span;
    const perByte = height / addresses.span;
    const labels = [];

    // A buffer too small to cover the centre of a pixel is left out, unless it is picked or live at the peak.
    const paint = (box, colour, leastWidth, leastHeight) => {
      const x1 = (at[first[box]] - from) * perTime;
      const x2 = (at[last[box]] - from) * perTime;
      const y2 = height - (low[box] - addresses.from) * perByte;
      const y1 = y2 - size[box] * perByte;
      if (x2 <= 0 || x1 >= width || y2 <= 0 || y1 >= height) return;
      const left = Math.round(Math.max(0, Math.min(x1, width - leastWidth)));
      const top = Math.round(Math.max(0, Math.min(y1, height - leastHeight)));
      const right = Math.max(left + leastWidth, Math.round(Math.min(x2, width)));
      const bottom = Math.max(top + leastHeight, Math.round(Math.min(y2, height)));
      if (right === left) return;
      const outlined = right - left > 4 && bottom - top > 4;
      for (let row = top; row < bottom; ++row) {
        const start = row * width;
        const fill = outlined && row === top ? PIXELS.edge : colour;
        for (let pixel = start + left; pixel < start + right; ++pixel) pixels[pixel] = fill;
        if (outlined) pixels[start + left] = PIXELS.edge;
      }
      if (right - left > 36 * scale && bottom - top > 13 * scale) {
        labels.push([buffer[box], left / scale, (top + bottom) / 2 / scale, (right - left) / scale]);
      }
    };
    const colours = PIXELS.buffers;
    for (let index = 0; index < order.length; ++index) {
      const owner = buffer[order[index]];
      if (!picked) paint(order[index], colours[owner % colours.length], this.atPeak[order[index]], 0);
      else if (!picked[owner]) paint(order[index], PIXELS.dimmed, 0, 0);
    }
    if (picked) for (const box of order) if (picked[buffer[box]]) paint(box, PIXELS.picked, 3, 3);
    map.pen.putImageData(this.image, Math.round(MARGIN.left * scale), Math.round(MARGIN.top * scale));
    this.drawReserved();
    this.drawLabels(labels);
  }

  drawReserved() {
    const { map } = this;
    for (const [begin, end] of this.pool.reserved) {
      const [top, bottom] = [end, begin].map((address) => clamp(map.y(address), 0, map.height));
      map.pen.fillStyle = "#8793a0";
      map.pen.fillRect(0, top, map.width, bottom - top);
      map.pen.fillStyle = "#fff";
      if (bottom - top > 13) map.pen.fillText("reserved", 4, (top + bottom) / 2);
    }
  }

  drawLabels(labels) {
    const { pen } = this.map;
    pen.fillStyle = INK;
    for (const [owner, x, y, room] of labels) {
      const name = data.names[owner];
      const letters = Math.floor((room - 8) / 6.6);
      pen.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, x + 4, y, room - 8);
    }
  }

  describeBufferAt(position, address) {
    const { buffer, first, last, low, size } = this.boxes;
    const box = this.order.findLast(
      (b) => low[b] <= address && address < low[b] + size[b] && clock.at[first[b]] <= position && position < clock.at[last[b]],
    );
    if (box === undefined) return "";
    const owner = buffer[box];
    return [
      data.names[owner],
      `${shortBytes(size[box])} (${counted(size[box], "byte")})`,
      `addresses ${grouped(low[box])} to ${grouped(low[box] + size[box])}`,
      `live from ${data.times[first[box]]} until ${data.times[last[box]]}`,
      data.alignments[owner] > 1 && `aligned to ${grouped(data.alignments[owner])}`,
      data.pins[owner] >= 0 && "pinned",
      aliasBase.has(owner) && `alias of ${data.names[aliasBase.get(owner)]}`,
    ].filter(Boolean).join("\n");
  }

  describeMoment(position) {
    const { time, live, padding, free, largest } = this.steps;
    const step = lastAtMost(time.length, (index) => clock.at[time[index]], position);
    if (step < 0) return "";
    const lines = [`From time ${data.times[time[step]]}`, `${shortBytes(live[step])} live`];
    if (data.placed) {
      lines.push(
        `utilisation ${percent(share(live[step], live[step] + padding[step] + free[step]))}`,
        `${shortBytes(free[step])} free, the largest block ${shortBytes(largest[step])}`,
        `external ${percent(this.external(step))}, internal ${percent(this.internal(step))}`,
      );
    }
    return lines.join("\n");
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
      } else if (x < 0 || x > 1 || y < 0 || y > 1) {
        showTip("");
      } else {
        const position = clock.window.from + x * clock.window.span;
        const text = chart === this.map && this.describeBufferAt(position, addresses.from + y * addresses.span);
        showTip(text || this.describeMoment(position), event);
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
