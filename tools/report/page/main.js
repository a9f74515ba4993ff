// The controls that all pools share, and the first drawing.

let views = [];
let drawPending = false;

function draw() {
  drawPending = false;
  for (const view of views) view.draw();
}

function redraw() {
  showTip("");
  if (!drawPending) requestAnimationFrame(draw);
  drawPending = true;
}

function showAll() {
  for (const range of [clock.window, ...views.map((view) => view.addresses)]) range.show(0, range.extent);
  redraw();
}

function showTip(text, event) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const place = (at, size, room) => `${Math.max(0, at + size + 24 > room ? at - size - 14 : at + 14)}px`;
  tip.style.left = "0";
  tip.style.top = place(event.clientY, tip.offsetHeight, innerHeight);
  tip.style.left = place(event.clientX, tip.offsetWidth, innerWidth);
}

// Makes these buffers stand out, or all of them if there is no list.
function pick(buffers) {
  picked = buffers && new Uint8Array(data.names.length);
  for (const buffer of buffers ?? []) picked[buffer] = 1;
  byId("matches").textContent = buffers ? `${counted(buffers.length, "buffer")} picked out` : "";
  redraw();
}

function setUpSearch() {
  const search = byId("search");
  let names = null;
  let next = 0;
  search.oninput = () => {
    names ??= data.names.map((name) => name.toLowerCase());
    const wanted = search.value.trim().toLowerCase();
    const found = [];
    if (wanted) names.forEach((name, buffer) => name.includes(wanted) && found.push(buffer));
    pick(wanted ? found : null);
    if (found.length > 0) byId("matches").textContent += "; Enter goes to the next";
    next = 0;
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || !picked) return;
    const stops = [];
    for (const view of views) view.boxes.buffer.forEach((buffer, box) => picked[buffer] && stops.push([view, box]));
    if (stops.length === 0) return;
    const [view, box] = stops[next++ % stops.length];
    view.frame(box);
  };
}

function listFindings() {
  byId("findings").hidden = data.findings.length === 0;
  for (const { text, buffers } of data.findings) {
    const paragraph = append(byId("findings"), "p", text);
    if (data.placed && buffers.length > 0) append(paragraph, "button", "Pick out").onclick = () => pick(buffers);
  }
}

document.title = byId("title").textContent = data.title;
byId("verdict").textContent = data.verdict;
byId("verdict").className = data.valid ? "valid" : "";
byId("count").textContent = counted(data.names.length, "buffer");
byId("search").hidden = !data.placed;
byId("even").checked = data.evenSteps;
byId("even").onchange = () => {
  clock.lay(byId("even").checked);
  redraw();
};
byId("reset").onclick = () => {
  byId("search").value = "";
  pick(null);
  showAll();
};
onresize = redraw;
clock.lay(data.evenSteps);
listFindings();
setUpSearch();
// Pools in use come first.
views = [true, false].flatMap((used) =>
  data.pools.filter((pool) => pool.boxes.size.length > 0 === used).map((pool) => new PoolView(pool)),
);
draw();
