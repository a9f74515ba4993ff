// The data, and how its numbers and names are written. Names reach the page only through textContent and fillText, so
// they stay text.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const isGraph = data.operators.length > 0;
const aliasBase = new Map(data.aliases);
const spills = new Map(data.spills.map(([buffer, preferred, cost]) => [buffer, { preferred, cost }]));
const outputs = new Set(data.outputs);
const NO_LICENCE = data.licences.length - 1;

const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const share = (part, whole) => (whole === 0 ? 0 : part / whole);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// The end of a path tells more than its start.
const tailOf = (name, letters) => (name.length > letters ? `…${name.slice(name.length - letters + 1)}` : name);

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

function addSwatch(parent, colour) {
  const swatch = parent.insertBefore(document.createElement("span"), parent.firstChild);
  swatch.className = "swatch";
  swatch.style.backgroundColor = colour;
  return swatch;
}

function addBar(row, fraction, colour) {
  const cell = append(row, "td");
  cell.className = "bar";
  Object.assign(append(cell, "div").style, { width: `${100 * fraction}%`, background: colour });
}

function onPress(row, act) {
  row.tabIndex = 0;
  row.onclick = act;
  row.onkeydown = (event) => event.key === "Enter" && act();
}
