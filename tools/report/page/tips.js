// What is said of the buffer or the moment under the pointer.

function describeSharing({ overlaps }, owner) {
  const MOST_PARTNERS = 4;
  const lines = new Set();
  for (let at = 0; at < overlaps.size.length && lines.size <= MOST_PARTNERS; ++at) {
    const [earlier, later] = [overlaps.earlier[at], overlaps.later[at]];
    if (earlier !== owner && later !== owner) continue;
    lines.add(`shares bytes with ${data.names[earlier + later - owner]}, ${data.licences[overlaps.licence[at]]}`);
  }
  return [...lines].map((line, at) => (at < MOST_PARTNERS ? line : "and with others"));
}

function describeBufferAt(view, position, address) {
  const { buffer, first, last, low, size } = view.boxes;
  const isLive = (b) => clock.at[first[b]] <= position && position < clock.at[last[b]];
  const box = view.order.findLast((b) => low[b] <= address && address < low[b] + size[b] && isLive(b));
  if (box === undefined) return "";
  const owner = buffer[box];
  const [from, until] = endsOf(view.boxes, box);
  const spill = spills.get(owner);
  return [
    data.names[owner],
    `${shortBytes(size[box])} (${counted(size[box], "byte")})`,
    `addresses ${grouped(low[box])} to ${grouped(low[box] + size[box])}`,
    `live from ${from}${isGraph ? "\n" : " "}until ${until}`,
    `${grouping.by}: ${groupOf(owner).name}`,
    data.alignments[owner] > 1 && `aligned to ${grouped(data.alignments[owner])}`,
    data.pins[owner] >= 0 && "pinned",
    aliasBase.has(owner) && `alias of ${data.names[aliasBase.get(owner)]}`,
    spill && `spilled from ${data.pools[spill.preferred].name}, at a cost of ${grouped(spill.cost)}`,
    ...describeSharing(view, owner),
  ].filter(Boolean).join("\n");
}

function describeMoment(view, position, withFragmentation) {
  const { time, live, padding, free, largest } = view.steps;
  const step = lastAtMost(time.length, (index) => clock.at[time[index]], position);
  const running = Math.min(Math.floor(position), data.operators.length - 1);
  if (step < 0 && !isGraph) return "";
  const lines = [
    isGraph ? `Operator ${running}: ${data.operators[running]}` : `From time ${data.times[time[step]]}`,
    data.streams.length > 0 && `on stream ${data.streams[running]}`,
    `${shortBytes(live[step] ?? 0)} live`,
  ];
  if (withFragmentation && step >= 0) {
    lines.push(
      `utilisation ${percent(share(live[step], live[step] + padding[step] + free[step]))}`,
      `${shortBytes(free[step])} free, the largest block ${shortBytes(largest[step])}`,
      `external ${percent(view.external(step))}, internal ${percent(view.internal(step))}`,
    );
  }
  return lines.filter(Boolean).join("\n");
}
