// The data, and how its numbers and names are written. Names reach the page only through textContent and fillText, so
// they stay text.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const share = (part, whole) => (whole === 0 ? 0 : part / whole);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function percent(ratio) {
  if (ratio === 0) return "0%";
  return ratio > 0 && ratio < 1e-4 ? "<0.01%" : `${(100 * ratio).toFixed(ratio < 1 ? 2 : 0)}%`;
}

function shortBytes(bytes, digits = 4) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; bytes >= 1024; bytes /= 1024) ++unit;
  return `${Number(bytes.toPrecision(digits))} ${units[unit]}`;
}

function runningSums(columns) {
  const sums = (deltas) => {
    let sum = 0;
    return Float64Array.from(deltas, (delta) => (sum += delta));
  };
  return Object.fromEntries(Object.entries(columns).map(([name, deltas]) => [name, sums(deltas)]));
}

// The last index whose key is at most `value`, or -1.
function lastAtMost(length, key, value) {
  let low = -1;
  for (let high = length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (key(middle) <= value) low = middle;
    else high = middle;
  }
  return low;
}

function append(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function addRow(table, cells, tag = "td") {
  const row = append(table, "tr");
  for (const cell of cells) append(row, tag, cell);
  return row;
}
