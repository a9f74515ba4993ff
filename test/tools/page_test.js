// Runs at the end of a report of each problem in scripts/test-page, and drives the page as a user would.
"use strict";

const failures = [];
let checks = 0;
function expect(what, holds) {
  ++checks;
  if (!holds) failures.push(what);
}

onerror = (message) => failures.push(message);

const NAME = "<\/script><img src=x onerror=hacked=1>&amp;";
const [map, ruler, load] = document.querySelectorAll("canvas");
const [tip, search] = [byId("tip"), byId("search")];

// A point of a chart, from 0 to 1 rightwards and upwards.
function point(canvas, x, y) {
  const box = canvas.getBoundingClientRect();
  const left = MARGIN.left + x * (box.width - MARGIN.left - MARGIN.right);
  const top = MARGIN.top + (1 - y) * (box.height - MARGIN.top - MARGIN.bottom);
  return { left, top, clientX: box.left + left, clientY: box.top + top };
}
function hover(canvas, x, y) {
  canvas.dispatchEvent(new PointerEvent("pointermove", point(canvas, x, y)));
  return tip.hidden ? "" : tip.textContent;
}
function pixel(x, y) {
  draw();
  const { left, top } = point(map, x, y);
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(map, -Math.round(left), -Math.round(top));
  return new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0];
}

const textOf = (selector) => document.querySelector(selector).textContent;
const keyNamed = (name) => [...byId("keys").children].find((key) => key.textContent === name);
// Whether a pattern's mark lies on the row of pixels that starts here.
const isMarked = (x, y) =>
  [0, 1, 2, 3, 4, 5, 6].some((step) => pixel(x + step / views[0].map.width, y) === PIXELS.mark);

function testPools() {
  expect("pools lie side by side", views[0].root.offsetLeft < views[1].root.offsetLeft);
  expect("a buffer is painted", pixel(0.2, 0.2) === pixelOf(groupOf(0).colour));
  expect("free space is not", pixel(0.1, 0.7) === PIXELS.ground);
  expect("hovering names a buffer", hover(map, 0.2, 0.2).startsWith(`${NAME}\n64 B`));
  expect("times are exact", tip.textContent.includes("from 1700000000000000001 until 1700000000000000005"));
  expect("hovering gives the load", hover(load, 0.4, 0.5).includes("128 B live"));
  expect("the peak's buffers are listed", document.querySelector(".buffers td").title === NAME);
  expect("so are spills", document.querySelectorAll(".spills")[1].textContent.includes("third8 B"));
  expect("which say where from", hover(views[1].map.canvas, 0.5, 0.5).includes("spilled from <i>sram, at a cost of 8"));

  map.dispatchEvent(new WheelEvent("wheel", { ...point(map, 0.1, 0.1), deltaY: -800 }));
  expect("the wheel zooms", hover(map, 0.9, 0.9).startsWith(NAME));
  map.dispatchEvent(new MouseEvent("dblclick"));
  expect("a double click shows all", hover(map, 0.9, 0.9).startsWith("Second"));

  search.value = "seco";
  search.dispatchEvent(new Event("input"));
  expect("search counts", byId("matches").textContent.startsWith("1 buffer "));
  expect("search picks out", pixel(0.9, 0.9) === PIXELS.picked && pixel(0.2, 0.2) === PIXELS.dimmed);
}

function testGraph() {
  expect("the peak leads", textOf(".figures").startsWith("peak80 Blower bound80 B"));
  expect("with its operator", textOf(".sentence").includes("operator 0 (<img src=x onerror=hacked=1>/Conv)"));
  expect("fragmentation is folded away", !document.querySelector("details").open);
  expect("time is in operators", hover(ruler, 0.5, 0.5).startsWith("Operator 1: head/Relu"));
  expect("shared bytes are hatched", isMarked(0.5, 0.2) && !isMarked(0.2, 0.2));
  expect("and explained", /shares bytes with [ab], in place/.test(hover(map, 0.5, 0.2)));
  keyNamed("Conv").click();
  expect("a key picks out its kind", picked.join("") === "0101" && textOf(".groups").includes("Conv64 B"));
  byId("grouping").value = "module";
  byId("grouping").dispatchEvent(new Event("change"));
  keyNamed("head").click();
  expect("or its module", picked.join("") === "0011");
}

(isGraph ? testGraph : testPools)();
expect("names stay text", document.images.length === 0 && window.hacked === undefined);

for (const what of failures) console.log(`FAILED ${what}`);
console.log(`page: ${checks - failures.length} passed, ${failures.length} failed`);
