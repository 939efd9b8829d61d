// Blind rating. Scores stay in this browser until they are exported.
const stored = (key, otherwise) => JSON.parse(localStorage.getItem(`lpc:${key}`)) ?? otherwise;
const store = (key, value) => localStorage.setItem(`lpc:${key}`, JSON.stringify(value));
const seed = stored("seed", Math.floor(Math.random() * 2 ** 32));
store("seed", seed);

// The same order after a reload, and another for each rater and each passage.
function shuffled(items, salt) {
  let state = seed ^ Math.imul(salt + 1, 0x9e3779b1);
  const draw = () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return (state ^ (state >>> 13)) >>> 0;
  };
  return items.map((item) => [draw(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

const passages = data.passages.map((start) => {
  const said = data.tracks.map(({ name, lines }) => {
    const within = lines.filter(([at]) => start <= at && at < start + data.passageSeconds);
    return { source: data.source, start, system: name, text: within.map((line) => line[2]).join(" ") };
  });
  return shuffled(said.filter(({ text }) => text), start);
});
const cellsOf = (passage) => passage.flatMap((said) => data.criteria.map((criterion) => ({ ...said, criterion })));
const idOf = ({ start, system, criterion }) => JSON.stringify([start, system, criterion]);
const scoreOf = (cell) => stored(data.key, {})[idOf(cell)]?.score;
let [isRating, current, focus] = [false, 0, 0];

function drawRating() {
  const cells = cellsOf(passages[current]);
  const done = passages.filter((passage) => cellsOf(passage).every(scoreOf)).length;
  byId("progress").textContent = `Passage ${current + 1} of ${passages.length}, ${done} rated`;
  const scale = (place) => {
    const buttons = [1, 2, 3, 4, 5].map((value) => {
      const button = make("button", "", String(value));
      button.setAttribute("aria-pressed", scoreOf(cells[place]) === value);
      button.onclick = () => give(value, place);
      return button;
    });
    const label = make("span", "", cells[place].criterion.replace("_", " "));
    return make("div", `pair scale${place === focus ? " focus" : ""}`, label, make("span", "", ...buttons));
  };
  byId("candidates").replaceChildren(
    ...passages[current].map(({ text }, number) => {
      const scales = data.criteria.map((_, row) => scale(number * data.criteria.length + row));
      const label = make("small", "", `Commentary ${String.fromCharCode(65 + number)}`);
      return make("div", "card padded", label, make("p", "", text), ...scales);
    }),
  );
  document.querySelector(".focus").scrollIntoView({ block: "nearest" });
}

function replay() {
  const { start } = passages[current][0];
  seek(start, start + data.passageSeconds);
  play();
}

function turnTo(place) {
  current = Math.max(0, Math.min(passages.length - 1, place));
  focus = Math.max(0, cellsOf(passages[current]).findIndex((cell) => !scoreOf(cell)));
  drawRating();
  replay();
}

function move(steps) {
  focus = Math.max(0, Math.min(cellsOf(passages[current]).length - 1, focus + steps));
  drawRating();
}

function give(score, place = focus) {
  const cells = cellsOf(passages[current]);
  // Read again each time, so that two tabs do not undo each other.
  store(data.key, { ...stored(data.key, {}), [idOf(cells[place])]: { ...cells[place], score, at: Date.now() } });
  focus = place;
  if (place === cells.length - 1 && cells.every(scoreOf) && current + 1 < passages.length) turnTo(current + 1);
  else move(1);
}

function setMode(rating) {
  isRating = rating;
  document.body.classList.toggle("rating", rating);
  [byId("tracks").hidden, byId("rating").hidden] = [rating, !rating];
  byId("rate").setAttribute("aria-pressed", rating);
  byId("watch").setAttribute("aria-pressed", !rating);
  player.muted = rating; // the sound would give the human away
  history.replaceState(null, "", rating ? "#rate" : "#");
  if (rating) turnTo(passages.findIndex((passage) => !cellsOf(passage).every(scoreOf)));
  else stopAt = Infinity;
}

const KEYS = {
  ArrowUp: () => move(-1),
  ArrowDown: () => move(1),
  ArrowLeft: () => turnTo(current - 1),
  ArrowRight: () => turnTo(current + 1),
  r: replay,
  R: replay,
};
document.addEventListener("keydown", (event) => {
  if (!isRating || event.target.id === "rater" || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = /^[1-5]$/.test(event.key) ? () => give(Number(event.key)) : KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
byId("previous").onclick = KEYS.ArrowLeft;
byId("next").onclick = KEYS.ArrowRight;
byId("watch").onclick = () => setMode(false);
byId("rate").onclick = () => setMode(true);
byId("rate").disabled = !passages.length;
byId("rater").value = stored("rater", "");
byId("rater").oninput = (event) => store("rater", event.target.value);
const scoreKeys = () =>
  Object.keys(localStorage).map((key) => key.slice(4)).filter((key) => key.startsWith(data.review));
byId("restart").onclick = () => {
  if (!confirm("Clear these scores for another rater? Export them first.")) return;
  for (const key of [...scoreKeys(), "rater", "seed"]) localStorage.removeItem(`lpc:${key}`);
  location.reload();
};
byId("export").onclick = () => {
  const rater = byId("rater").value.trim() || `rater ${seed.toString(36)}`;
  const ratings = scoreKeys().flatMap((key) => Object.values(stored(key, {})));
  const file = new Blob([JSON.stringify({ rater, ratings }, null, 1)], { type: "application/json" });
  const download = `ratings-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  Object.assign(make("a", ""), { href: URL.createObjectURL(file), download }).click();
};
if (location.hash === "#rate" && passages.length) setMode(true);
