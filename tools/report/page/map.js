// Paints a pool's buffers over time and address. It writes pixels directly: the cost is then the buffers plus the
// pixels, far below that of a canvas call for each.

// A colour as one pixel of an ImageData.
const pixelOf = (colour, brightness = 1) =>
  new Uint32Array(Uint8Array.of(...colour.match(/\w\w/g).map((hex) => brightness * parseInt(hex, 16)), 255).buffer)[0];
const PIXELS = {
  ground: pixelOf(GROUND),
  dimmed: pixelOf("#dde2e7"),
  picked: pixelOf("#f79009"),
  edge: pixelOf("#ffffff"),
  mark: pixelOf("#66727f"),
  clash: pixelOf("#d92d20"),
};
// Tell neighbours of one group apart where they are too small for an outline.
const SHADES = [1, 0.95, 0.9];

class BufferMap {
  constructor(view) {
    this.view = view;
    this.spilled = new Uint8Array(data.names.length);
    for (const buffer of spills.keys()) this.spilled[buffer] = 1;
  }

  draw() {
    const { map, boxes, order, atPeak, addresses } = this.view;
    this.width = Math.round(map.width * devicePixelRatio);
    this.height = Math.round(map.height * devicePixelRatio);
    if (this.image?.width !== this.width || this.image.height !== this.height) {
      this.image = new ImageData(this.width, this.height);
    }
    this.pixels = new Uint32Array(this.image.data.buffer).fill(PIXELS.ground);
    this.labels = new Map();
    this.positions = clock.at;
    [this.fromTime, this.perTime] = [clock.window.from, this.width / clock.window.span];
    [this.fromAddress, this.perByte] = [addresses.from, this.height / addresses.span];
    const colours = grouping.groups.map(({ colour }) => SHADES.map((shade) => pixelOf(colour, shade)));
    // A buffer too small to cover the centre of a pixel is left out, unless it is picked or live at the peak.
    for (let index = 0; index < order.length; ++index) {
      const box = order[index];
      const owner = boxes.buffer[box];
      if (!this.locate(boxes, box, picked ? 0 : atPeak[box], 0)) continue;
      if (!picked) this.paintBuffer(owner, colours[grouping.of[owner]]);
      else if (!picked[owner]) this.paintBuffer(owner, [PIXELS.dimmed]);
    }
    for (const box of picked ? order : []) {
      const owner = boxes.buffer[box];
      if (picked[owner] && this.locate(boxes, box, 3, 3)) this.paintBuffer(owner, [PIXELS.picked]);
    }
    this.paintOverlaps();
    const [x, y] = [MARGIN.left, MARGIN.top].map((margin) => Math.round(margin * devicePixelRatio));
    map.pen.putImageData(this.image, x, y);
    this.drawReserved();
    this.drawLabels();
  }

  // Sets left, top, right and bottom to the pixels of a rectangle. Returns false if there are none.
  locate({ first, last, low, size }, at, leastWidth, leastHeight) {
    const { width, height, perTime, perByte, fromTime, fromAddress, positions } = this;
    const x1 = (positions[first[at]] - fromTime) * perTime;
    const x2 = (positions[last[at]] - fromTime) * perTime;
    // Most buffers of a large plan end here.
    if (leastWidth === 0 && Math.round(x1) === Math.round(x2)) return false;
    const y2 = height - (low[at] - fromAddress) * perByte;
    const y1 = y2 - size[at] * perByte;
    if (x2 <= 0 || x1 >= width || y2 <= 0 || y1 >= height) return false;
    this.left = Math.round(Math.max(0, Math.min(x1, width - leastWidth)));
    this.top = Math.round(Math.max(0, Math.min(y1, height - leastHeight)));
    this.right = Math.max(this.left + leastWidth, Math.round(Math.min(x2, width)));
    this.bottom = Math.max(this.top + leastHeight, Math.round(Math.min(y2, height)));
    return this.right > this.left && this.bottom > this.top;
  }

  paintBuffer(owner, shades) {
    const { pixels, width, left, top, right, bottom } = this;
    const outlined = right - left > 4 && bottom - top > 4;
    const colour = shades[outlined ? 0 : owner % shades.length];
    for (let row = top; row < bottom; ++row) {
      const start = row * width;
      const fill = outlined && row === top ? PIXELS.edge : colour;
      for (let pixel = start + left; pixel < start + right; ++pixel) pixels[pixel] = fill;
      if (outlined) pixels[start + left] = PIXELS.edge;
    }
    const scale = devicePixelRatio;
    if (this.spilled[owner]) this.paintPattern(PIXELS.mark, (x, y) => x % 4 === 2 && y % 4 === 2);
    if (right - left > 36 * scale && bottom - top > 13 * scale) {
      this.labels.set(owner, { left, right, middle: (top + bottom) / 2 });
    }
  }

  paintPattern(colour, covers) {
    const { pixels, width, left, top, right, bottom } = this;
    const scale = devicePixelRatio;
    for (let row = top; row < bottom; ++row) {
      for (let column = left; column < right; ++column) {
        if (covers(Math.floor(column / scale), Math.floor(row / scale))) pixels[row * width + column] = colour;
      }
    }
  }

  paintOverlaps() {
    const { overlaps } = this.view;
    overlaps.licence.forEach((licence, at) => {
      const clashes = licence === NO_LICENCE;
      if (!this.locate(overlaps, at, 2 * clashes, 2 * clashes)) return;
      // A name ends where a later buffer covers it.
      const label = this.labels.get(overlaps.earlier[at]);
      if (this.top <= label?.middle && label.middle <= this.bottom) label.right = Math.min(label.right, this.left);
      this.paintPattern(clashes ? PIXELS.clash : PIXELS.mark, (x, y) => clashes || (x + y) % 7 === 0);
    });
  }

  drawReserved() {
    const { map, pool } = this.view;
    for (const [begin, end] of pool.reserved) {
      const [top, bottom] = [end, begin].map((address) => clamp(map.y(address), 0, map.height));
      map.pen.fillStyle = "#8793a0";
      map.pen.fillRect(0, top, map.width, bottom - top);
      map.pen.fillStyle = "#fff";
      if (bottom - top > 13) map.pen.fillText("reserved", 4, (top + bottom) / 2);
    }
  }

  drawLabels() {
    const { pen } = this.view.map;
    pen.fillStyle = INK;
    for (const [owner, { left, right, middle }] of this.labels) {
      const name = data.names[owner].replace(/_output_0$/, "");
      const room = (right - left) / devicePixelRatio - 8;
      const letters = Math.floor(room / 6.6);
      if (letters < Math.min(name.length, 8)) continue;
      pen.fillText(tailOf(name, letters), left / devicePixelRatio + 4, middle / devicePixelRatio, room);
    }
  }
}
