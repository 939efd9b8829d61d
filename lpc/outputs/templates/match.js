// A match: its score, a time axis with the lead and the major moments, its events and its map.
const TICK_SECONDS = [10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
const MOST_TICKS = 6;

function draw(svg, tag, className, attributes, title) {
  const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const pair of Object.entries({ class: className, ...attributes })) shape.setAttribute(...pair);
  if (title) shape.appendChild(document.createElementNS(svg.namespaceURI, "title")).append(title);
  return shape;
}

// A kill is a key moment only for what is special about it.
const signOf = (kind) => (kind && kind !== "kill" ? kind[0].toUpperCase() : "★");

function drawTimeline({ start, curve, plays, sides }) {
  const [timeline, span] = [byId("timeline"), Math.max(1, data.duration - start)];
  const svg = timeline.firstChild;
  const share = (time) => Math.max(0, (time - start) / span); // a match may start hours into its recording
  const x = (time) => 1000 * share(time);
  draw(svg, "line", "level", { x1: 0, x2: 1000, y1: 50, y2: 50 });
  const most = curve.points.reduce((high, [, lead]) => Math.max(high, Math.abs(lead)), 1);
  for (const [side, clip] of curve.points.length ? [Math.max, Math.min].entries() : []) {
    const edge = curve.points.map(([time, lead]) => `${x(time)},${50 - (28 * clip(0, lead)) / most}`);
    const points = `${x(curve.points[0][0])},50 ${edge.join(" ")} ${x(curve.points.at(-1)[0])},50`;
    draw(svg, "polygon", `lead side${side}`, { points });
  }
  for (const [time, sentence, side, kind, isKey] of plays) {
    const [y1, y2] = side === 1 ? [86, 96] : [4, 14];
    draw(svg, "line", `mark side${side}`, { x1: x(time), x2: x(time), y1, y2 }, sentence);
    if (!isKey) continue;
    const key = button(signOf(kind), (event) => (event.stopPropagation(), seek(time)), `key side${side}`);
    key.title = key.ariaLabel = `${clock(time)} ${sentence}`;
    key.style.left = `${100 * share(time)}%`;
    timeline.append(key);
  }
  const step = TICK_SECONDS.find((seconds) => span / seconds <= MOST_TICKS) ?? span;
  for (let time = Math.ceil(start / step) * step; share(time) < 0.97; time += step) {
    byId("axis").appendChild(make("time", "", clock(time))).style.left = `${100 * share(time)}%`;
  }
  const kinds = plays.filter((play) => play[4]).map((play) => play[3]);
  const legend = [...new Set(kinds.map((kind) => `${signOf(kind)}\u00a0=\u00a0${signOf(kind) === "★" ? "key moment" : kind}`))].join(" · ");
  const shading = curve.points.length ? `The shading is the ${curve.label.toLowerCase()}.` : "";
  byId("legend").textContent = [sides.length && `${sides[0]} is above the line.`, shading, legend].filter(Boolean).join(" ");
  timeline.onclick = (event) => {
    const { left, width } = timeline.getBoundingClientRect();
    seek(start + ((event.clientX - left) / width) * span);
  };
  const head = draw(svg, "line", "head", { y1: 0, y2: 100 });
  followers.push((time) => ["x1", "x2"].forEach((end) => head.setAttribute(end, x(time))));
}

function drawPlays({ plays, map }) {
  for (const [className, d] of Object.entries(map).sort(([a], [b]) => (b === "river") - (a === "river"))) {
    draw(byId("map"), "path", className, { d });
  }
  const shapes = plays.map(([time, sentence, side, kind, isKey, position]) => {
    const item = seeking(fact(time, sentence, `side${side}${isKey ? " telling" : ""}`), time);
    byId("plays").append(item);
    if (!position || !byId("map")) return [item];
    const [x, y] = position;
    const [tag, size] = kind === "kill" ? ["circle", { cx: x, cy: y, r: 2 }] : ["rect", { x: x - 2, y: y - 2, width: 4, height: 4 }];
    const spot = draw(byId("map"), tag, `spot side${side}`, size, `${clock(time)} ${sentence}`);
    spot.onclick = () => seek(time);
    return [item, spot];
  });
  const follow = follower(byId("plays"));
  let latest = null;
  followers.push((time) => {
    if (latest !== (latest = lastAt(plays, time))) {
      shapes.forEach((each, place) => each.forEach(({ classList }) => {
        classList.toggle("now", place === latest);
        classList.toggle("later", place > latest);
      }));
    }
    follow(shapes[Math.max(0, latest)]?.[0]);
  });
}

function drawScore({ states, scoreName }) {
  followers.push((time) => {
    const [, score, period] = states[Math.max(0, lastAt(states, time))] ?? [];
    byId("score").textContent = score ? score.join(" – ") : "v";
    const lack = scoreName && !score ? "the log has a gap, so the score is unknown" : null;
    byId("period").textContent = lack ?? period ?? scoreName;
  });
}

if (data.match) {
  drawTimeline(data.match);
  drawPlays(data.match);
  if (byId("score")) drawScore(data.match);
}
