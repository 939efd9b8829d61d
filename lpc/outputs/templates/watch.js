// The lines of each system, their evidence, and a match's timeline.
const LINES_A_BLOCK = 50; // the browser lays out only the blocks that are in view

function fact(time, words) {
  const item = make("li", "", make("time", "", time === undefined ? "" : clock(time)), words);
  if (time !== undefined) item.onclick = () => seek(time);
  return item;
}

function showEvidence(name, [, , text, evidence]) {
  const facts = evidence.map(({ time, score, line, type, actor, target, subject }) => {
    if (line !== undefined) return fact(time, `Matched line: ${line}`);
    if (score !== undefined) return fact(time, `This frame fits with a score of ${score.toFixed(2)}`);
    return fact(time, [type, actor, target, subject].filter(Boolean).join(", "));
  });
  byId("evidence").replaceChildren(
    make("small", "", name),
    make("p", "", make("strong", "", text)),
    facts.length ? make("ol", "facts", ...facts) : make("small", "", "It has no evidence."),
  );
}

for (const { name, lines } of data.tracks) {
  const list = make("div", "lines");
  const buttons = lines.map((line) => {
    const button = make("button", "line", make("time", "", clock(line[0])), make("span", "", line[2]));
    button.onclick = () => {
      seek(line[0]);
      showEvidence(name, line);
    };
    return button;
  });
  for (let first = 0; first < buttons.length; first += LINES_A_BLOCK) {
    list.append(make("div", "", ...buttons.slice(first, first + LINES_A_BLOCK)));
  }
  if (!lines.length) list.append(make("p", "padded soft", "It says nothing."));
  byId("tracks").append(make("div", "card track", make("h2", "", name), list));

  let [marked, centred] = [null, null];
  followers.push((time) => {
    const place = lastAt(lines, time);
    marked?.classList.remove("now");
    marked = place >= 0 && time < lines[place][1] + 0.3 ? buttons[place] : null;
    marked?.classList.add("now");
    const button = buttons[Math.max(0, place)];
    if (!button || button === centred) return;
    centred = button;
    // Twice, since the first brings its block into view and so changes the heights.
    const centre = () => {
      const above = button.getBoundingClientRect().top - list.getBoundingClientRect().top;
      if (button === centred) list.scrollTop += above - list.clientHeight / 3;
    };
    centre();
    setTimeout(centre, 60);
  });
}

function drawTimeline(timeline) {
  const draw = (tag, kind, attributes) => {
    const shape = document.createElementNS(timeline.namespaceURI, tag);
    for (const pair of Object.entries({ class: kind, ...attributes })) shape.setAttribute(...pair);
    return timeline.appendChild(shape);
  };
  // A match may start hours into its recording.
  const first = Math.max(0, data.start);
  const x = (time) => (1000 * (time - first)) / (data.duration - first);
  const { label, points } = data.curve;
  const most = points.reduce((high, [, lead]) => Math.max(high, Math.abs(lead)), 1);
  const curve = points.map(([time, lead]) => `${x(time)},${100 - (66 * lead) / most}`);
  draw("line", "axis", { x1: 0, x2: 1000, y1: 100, y2: 100 });
  if (points.length) {
    draw("polygon", "lead", { points: `${x(points[0][0])},100 ${curve.join(" ")} ${x(points.at(-1)[0])},100` });
    byId("curve-label").textContent = `${label}, at most ${most.toLocaleString("en")}`;
  }
  const counts = new Map();
  for (const [, , , kind] of data.events) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  for (const [time, words, isUpper, kind] of data.events) {
    const isRare = counts.get(kind) <= data.events.length / 4;
    const [y1, y2] = isUpper ? [2, isRare ? 26 : 14] : [198, isRare ? 174 : 186];
    const mark = draw("line", isRare ? "mark rare" : "mark", { x1: x(time), x2: x(time), y1, y2 });
    mark.appendChild(document.createElementNS(timeline.namespaceURI, "title")).append(words);
  }
  [byId("upper").textContent, byId("lower").textContent] = [data.sides[0] ?? "", data.sides[1] ?? ""];
  timeline.onclick = (event) => {
    const { left, width } = timeline.getBoundingClientRect();
    seek(first + ((event.clientX - left) / width) * (data.duration - first));
  };
  const head = draw("line", "head", { y1: 0, y2: 200 });
  let latest = null;
  followers.push((time) => {
    for (const end of ["x1", "x2"]) head.setAttribute(end, x(time));
    if (latest === (latest = lastAt(data.events, time))) return;
    const recent = data.events.slice(Math.max(0, latest - 2), latest + 1).reverse();
    byId("latest").replaceChildren(...recent.map(([at, words]) => fact(at, words)));
  });
  seek(first);
}

if (data.events) drawTimeline(byId("timeline"));
