// A graph's operators along the time axis: a band of their colours, and as many names as there is room for.

const BAND_HEIGHT = 9;
const RULER_LETTERS = 24;

// For each operator, a buffer that it writes, or -1: the one whose colour it takes.
const products = new Int32Array(data.operators.length).fill(-1);
data.writers.forEach((time, buffer) => time >= 0 && products[time] < 0 && (products[time] = buffer));
const longestOperator = data.operators.reduce((most, name) => Math.max(most, name.length), 0);
const namesAreSlanted = longestOperator > 7;
const rulerHeight = BAND_HEIGHT + 20 + (namesAreSlanted ? 4.9 * Math.min(longestOperator, RULER_LETTERS) : 0);

function drawRuler(chart, moment) {
  const { canvas, pen } = chart;
  if (!chart.begin(new Interval(1))) return;
  pen.clearRect(-MARGIN.left, -MARGIN.top, canvas.clientWidth, canvas.clientHeight);
  pen.translate(0, -MARGIN.top);
  const { from, span } = clock.window;
  for (let column = 0; column < chart.width; ++column) {
    const product = products[Math.floor(from + ((column + 0.5) / chart.width) * span)];
    pen.fillStyle = product >= 0 && grouping.by !== "lifetime" ? groupOf(product).colour : GROUND;
    pen.fillRect(column, 0, 1, BAND_HEIGHT);
  }
  // The names are counted from the peak's, so that it is always among them.
  const stride = Math.ceil((span * (namesAreSlanted ? 20 : 7 * longestOperator + 24)) / chart.width);
  pen.textAlign = namesAreSlanted ? "right" : "center";
  const first = moment + stride * Math.ceil((from - 0.5 - moment) / stride);
  for (let time = first; time + 0.5 <= from + span; time += stride) {
    const x = chart.x(time + 0.5);
    pen.save();
    pen.fillStyle = time === moment ? INK : MUTED;
    if (time === moment) pen.font = `bold ${FONT}`;
    pen.fillRect(Math.round(x), BAND_HEIGHT, 1, 4);
    pen.translate(x, BAND_HEIGHT + (namesAreSlanted ? 8 : 12));
    if (namesAreSlanted) pen.rotate(-Math.PI / 4);
    const room = Math.floor(((x + MARGIN.left) * Math.SQRT2) / 6.6);
    pen.fillText(tailOf(data.operators[time], Math.min(RULER_LETTERS, room)), 0, 0);
    pen.restore();
  }
}
