// A pool's figures and tables.

const MOST_ROWS = 200;

function listFigures(list, figures) {
  for (const [name, value, detail, isFault] of figures) {
    const figure = append(list, "div");
    figure.className = isFault ? "fault" : "";
    append(figure, "dt", name);
    append(figure, "dd", value).title = detail;
  }
}

// Where a box starts and ends: at operators in a graph, and otherwise at times.
function endsOf({ buffer, first, last }, box) {
  if (!isGraph) return [data.times[first[box]], data.times[last[box]]];
  const owner = buffer[box];
  const until = outputs.has(owner) ? "the end" : data.operators[last[box] - 1];
  return [data.operators[data.writers[owner]] ?? "the start", until];
}

// The largest of these boxes, with a last column of `heading` and `cellOf` if there is a plan.
function listBoxes(view, section, title, chosen, heading, cellOf) {
  const { boxes } = view;
  const table = section.querySelector("table");
  section.querySelector("h3").textContent = title + (chosen.length > MOST_ROWS ? `: the ${MOST_ROWS} largest` : "");
  table.replaceChildren();
  const ends = isGraph ? ["Written by", "Live until"] : ["From", "Until"];
  addRow(table, ["Buffer", "Size", ...ends, ...(data.placed ? [heading] : [])], "th");
  // Letters for each column of names, in what the numbers leave.
  const letters = Math.max(16, Math.floor((section.clientWidth - (isGraph ? 230 : 290)) / (isGraph ? 21.5 : 7)));
  for (const box of chosen.sort((a, b) => boxes.size[b] - boxes.size[a]).slice(0, MOST_ROWS)) {
    const owner = boxes.buffer[box];
    const cells = [data.names[owner], shortBytes(boxes.size[box]), ...endsOf(boxes, box)];
    if (data.placed) cells.push(grouped(cellOf(box)));
    const row = addRow(table, cells.map((cell) => tailOf(cell, Math.max(letters, isGraph ? 0 : 20))));
    cells.forEach((cell, column) => (row.cells[column].title = cell));
    addSwatch(row.firstChild, groupOf(owner).colour);
    onPress(row, () => {
      pick([owner]);
      view.frame(box);
    });
  }
}

function listGroupsAtPeak(section, groups, live) {
  const table = section.querySelector("table");
  const total = groups.reduce((sum, group) => sum + group.bytes, 0);
  const caveat = total > live ? " (shared bytes count for each)" : "";
  section.querySelector("h3").textContent = `The same, by ${grouping.by}${caveat}`;
  table.replaceChildren();
  for (const { name, bytes } of groups) {
    const { colour } = grouping.groups.find((group) => group.name === name);
    const row = addRow(table, [tailOf(name, 34), shortBytes(bytes), percent(bytes / total)]);
    row.title = name;
    addBar(row, bytes / total, colour);
  }
}

function listFragmentation(root, { at_peak: peak, mean, waste, peak: height, lower_bound: bound }) {
  const isLowest = waste === 0 || height === bound;
  root.querySelector("summary").textContent = `Fragmentation${isLowest ? ", which costs this plan nothing" : ""}`;
  root.open = !isLowest && waste >= 0.05;
  const measures = root.querySelector(".measures");
  addRow(measures, ["", "At the peak", "Mean over time"], "th");
  addRow(measures, ["Utilisation", percent(peak.utilisation), percent(mean.utilisation)]);
  addRow(measures, ["Internal (padding)", percent(peak.internal), percent(mean.internal)]);
  addRow(measures, ["External (1 − largest / free)", percent(peak.external), percent(mean.external)]);
  addRow(measures, ["Free bytes", shortBytes(peak.free), ""]);
  addRow(measures, ["Largest free block", shortBytes(peak.largest_free), ""]);
  const histogram = root.querySelector(".histogram");
  if (peak.free === 0) {
    addRow(histogram, ["None: the pool is full."]);
    return;
  }
  addRow(histogram, ["Size", "Blocks", "Bytes", ""], "th");
  for (const { from, count, bytes } of peak.free_blocks) {
    const sizes = `${shortBytes(from)} to ${shortBytes(2 * from)}`;
    addBar(addRow(histogram, [sizes, grouped(count), shortBytes(bytes)]), bytes / peak.free, "#f2c879");
  }
}
