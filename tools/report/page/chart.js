// Axes, lines and areas on a canvas.

const MARGIN = { left: 70, right: 8, top: 6, bottom: 20 };
const INK = "#1f2933";
const MUTED = "#5b6773";
const GROUND = "#f4f6f8";
const FONT = "11px system-ui, sans-serif";

// A canvas with the time axis along its bottom. Sizes are in CSS pixels.
class Chart {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }
  // Returns false if the chart is not shown.
  begin(values) {
    const { canvas, pen } = this;
    this.values = values;
    this.width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    this.height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    if (this.width <= 0 || this.height <= 0) return false;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(MARGIN.left, MARGIN.top);
    pen.font = FONT;
    pen.textBaseline = "middle";
    pen.fillStyle = GROUND;
    pen.fillRect(0, 0, this.width, this.height);
    return true;
  }
  x(position) {
    return ((position - clock.window.from) / clock.window.span) * this.width;
  }
  y(value) {
    return (1 - (value - this.values.from) / this.values.span) * this.height;
  }
  // Where the pointer is, from 0 to 1 rightwards and upwards.
  locate(event) {
    const box = this.canvas.getBoundingClientRect();
    return [
      (event.clientX - box.left - MARGIN.left) / this.width,
      1 - (event.clientY - box.top - MARGIN.top) / this.height,
    ];
  }
  line(x1, y1, x2, y2, colour, dashes) {
    if (x1 < 0 || x2 > this.width || y1 < 0 || y2 > this.height) return;
    const { pen } = this;
    pen.strokeStyle = colour;
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
    pen.stroke();
  }
  // Labels the multiples of a step: a power of two for values, a round decimal for time.
  axes(labelOf, leastStep, withTime = true) {
    const { pen, values } = this;
    const multiples = ({ from, span }, step, visit) => {
      const first = Math.ceil(from / step);
      for (let tick = 0; tick < 100 && (first + tick) * step <= from + span; ++tick) visit((first + tick) * step);
    };
    pen.fillStyle = MUTED;
    pen.textAlign = "right";
    const step = Math.max(leastStep, 2 ** Math.ceil(Math.log2(values.span / Math.max(3, this.height / 40))));
    multiples(values, step, (value) => pen.fillText(labelOf(value, step), -6, this.y(value), MARGIN.left - 8));
    if (!withTime) return;

    pen.textAlign = "center";
    const room = pen.measureText(data.times[data.times.length - 1]).width + 50;
    const least = Math.max(1, (clock.window.span * room) / this.width);
    const power = 10 ** Math.floor(Math.log10(least));
    multiples(clock.window, power * [1, 2, 5, 10].find((factor) => factor * power >= least), (position) => {
      const label = clock.label(position);
      if (isGraph && position >= data.operators.length) return;
      const centre = this.x(isGraph ? position + 0.5 : position);
      const x = Math.min(centre, this.width + MARGIN.right - pen.measureText(label).width / 2);
      pen.fillText(label, x, this.height + 12);
    });
  }
  // Fills under a step function. Each column of pixels shows its largest value, so no spike is lost.
  area(times, valueOf, colour) {
    const columns = new Float64Array(Math.ceil(this.width));
    const start = Math.max(0, lastAtMost(times.length, (step) => clock.at[times[step]], clock.window.from));
    for (let step = start; step + 1 < times.length; ++step) {
      const first = Math.max(0, Math.round(this.x(clock.at[times[step]])));
      if (first >= columns.length) break;
      const last = clamp(Math.round(this.x(clock.at[times[step + 1]])), first + 1, columns.length);
      const value = valueOf(step);
      for (let column = first; column < last; ++column) if (value > columns[column]) columns[column] = value;
    }
    this.pen.fillStyle = colour;
    columns.forEach((value, column) => this.pen.fillRect(column, this.y(value), 1, this.height - this.y(value)));
  }
}
