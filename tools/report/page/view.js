// What is in view, and which buffers stand out.

// The part of [0, extent] that is shown.
class Interval {
  constructor(extent) {
    this.extent = extent;
    this.show(0, extent);
  }
  show(from, span) {
    this.span = clamp(span, Math.min(1, this.extent), this.extent);
    this.from = clamp(from, 0, this.extent - this.span);
  }
  // Keeps the point at `anchor`, from 0 to 1, where it is.
  zoom(factor, anchor) {
    const span = clamp(this.span * factor, 1, this.extent);
    this.show(this.from + (this.span - span) * anchor, span);
  }
  pan(fraction) {
    this.show(this.from + this.span * fraction, this.span);
  }
  frame(from, to) {
    this.show(from - 2 * (to - from), 5 * (to - from));
  }
}

// The time axis, which all pools share. `at` has the position of each of data.times.
const clock = {
  lay(even) {
    const origin = BigInt(data.times[0]);
    this.even = even;
    this.at = Float64Array.from(data.times, (time, rank) => (even ? rank : Number(BigInt(time) - origin)));
    this.window = new Interval(this.at[this.at.length - 1]);
  },
  label(position) {
    return this.even ? data.times[position] : String(BigInt(data.times[0]) + BigInt(position));
  },
};

let picked = null; // for each buffer, whether it stands out; null if all do
let grouping = data.groupings[0]; // which gives the buffers their colours

const groupOf = (buffer) => grouping.groups[grouping.of[buffer]];
