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
  for (const key of byId("keys").children) key.ariaPressed = null;
  byId("matches").textContent = buffers ? `${counted(buffers.length, "buffer")} picked out` : "";
  redraw();
}

function setUpSearch() {
  const search = byId("search");
  if (isGraph) search.placeholder = "Find buffers by name or by operator";
  let names = null;
  let next = 0;
  search.oninput = () => {
    names ??= data.names.map((name, buffer) => `${name}\n${data.operators[data.writers[buffer]] ?? ""}`.toLowerCase());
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

// A key for each group and each mark. Pressing one picks out its buffers, and pressing it again shows all.
function listKeys() {
  const MOST_KEYS = 30;
  const keys = byId("keys");
  const addKey = (name, colour, buffersOf) => {
    const key = append(keys, "button", tailOf(name, 36));
    key.title = name;
    key.onclick = () => {
      const again = key.ariaPressed === "true";
      pick(again ? null : buffersOf());
      key.ariaPressed = String(!again);
    };
    return addSwatch(key, colour);
  };
  keys.replaceChildren();
  const used = grouping.groups.filter((group) => group.bytes > 0);
  const largest = new Set([...used].sort((a, b) => b.bytes - a.bytes).slice(0, MOST_KEYS));
  for (const group of used.filter((each) => largest.has(each))) {
    addKey(group.name, group.colour, () => [...data.names.keys()].filter((buffer) => groupOf(buffer) === group));
  }
  if (used.length > MOST_KEYS) append(keys, "span", `and ${used.length - MOST_KEYS} smaller`).className = "muted";
  if (spills.size > 0) addKey("spilled", "#fff", () => [...spills.keys()]).classList.add("spilled");
  data.licences.forEach((words, licence) => {
    if (!views.some((view) => view.overlaps.licence.includes(licence))) return;
    const sharers = () => {
      const found = new Set();
      for (const { overlaps } of views) {
        const { earlier, later } = overlaps;
        overlaps.licence.forEach((each, at) => each === licence && found.add(earlier[at]).add(later[at]));
      }
      return [...found];
    };
    const clashes = licence === NO_LICENCE;
    addKey(`shared ${words}`, clashes ? "#d92d20" : "#fff", sharers).classList.toggle("shared", !clashes);
  });
}

function setUpGroupings() {
  const menu = byId("grouping");
  for (const { by } of data.groupings) append(menu, "option", by);
  menu.onchange = () => {
    grouping = data.groupings[menu.selectedIndex];
    for (const view of views) view.listBuffers();
    listKeys();
    pick(null);
  };
  byId("keys").hidden = !data.placed;
  menu.onchange();
}

function listFindings() {
  byId("findings").hidden = data.findings.length === 0;
  for (const note of data.notes) append(byId("notes"), "p", note);
  for (const { label, text, buffers } of data.findings) {
    append(byId("findings"), "b", label);
    const paragraph = append(byId("findings"), "p", text);
    if (data.placed && buffers.length > 0) append(paragraph, "button", "Pick out").onclick = () => pick(buffers);
  }
}

document.title = byId("title").textContent = data.title;
byId("verdict").textContent = data.verdict;
byId("verdict").className = data.valid ? "valid" : "";
byId("count").textContent = counted(data.names.length, "buffer");
if (isGraph) byId("count").textContent += `, ${counted(data.operators.length, "operator")}`;
byId("search").hidden = !data.placed;
byId("even").parentNode.hidden = isGraph;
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
setUpGroupings();
draw();
