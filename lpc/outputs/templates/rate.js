// Asks one question at a time. Nothing on this page shows a system's name.
const ASKS = {
  correctness: "Is it true to what happens?",
  fluency: "Does it sound natural?",
  strategic_depth: "Does it give insight?",
};
const sitting = shelf.key(["sitting"]);
let [rater, mode, current, focus, staged, startedAt] = [null, "scoring", 0, 0, null, 0];

const questions = () => rater.questions[mode];
const isAnswered = (question) =>
  mode === "scoring"
    ? data.criteria.every((criterion) => rater.scoreOf(question, criterion))
    : rater.choiceOf(question) !== undefined;

function answers(labels, chosen, give) {
  const buttons = labels.map((label, place) => {
    const item = button(label, () => give(place));
    item.ariaPressed = String(place === chosen);
    return item;
  });
  return make("div", "answers", ...buttons);
}

function scales(question) {
  const rows = data.criteria.map((criterion, row) => {
    const label = make("div", "pair", make("span", "", ASKS[criterion]), make("small", "", "1 worst, 5 best"));
    const buttons = answers([..."12345"], rater.scoreOf(question, criterion) - 1, (place) => score(place + 1, row));
    return make("div", `scale${row === focus ? " focus" : ""}`, label, buttons);
  });
  return [make("p", "card padded words", question.options[0].text), ...rows];
}

const WINNERS = [0, 1, null];

function choice(question) {
  const words = question.options.map(({ text }, place) =>
    make("p", "card padded words", make("strong", "", `${"AB"[place]}: `), make("span", "", text)));
  const labels = ["1: A is better", "2: B is better", "3: Equal"];
  return [...words, answers(labels, WINNERS.indexOf(rater.choiceOf(question)), choose)];
}

function show() {
  const [all, question] = [questions(), questions()[current]];
  const done = all.filter(isAnswered).length;
  const pressed = [...byId("question").querySelectorAll("button")].indexOf(document.activeElement);
  [byId("asking").hidden, byId("finished").hidden] = [!question, Boolean(question)];
  for (const id of ["scoring", "choosing"]) {
    Object.assign(byId(id), { ariaPressed: String(id === mode), disabled: !rater.questions[id].length });
  }
  byId("progress").textContent = `${question ? `${current + 1} of ${all.length}, ` : ""}${done} rated`;
  byId("question").replaceChildren(...(question ? (mode === "scoring" ? scales : choice)(question) : []));
  byId("question").querySelectorAll("button")[pressed]?.focus();
  [byId("previous").disabled, byId("next").disabled] = [current === 0, !question];
  byId("export").classList.toggle("primary", !question);
  const { earlier } = rater.exported();
  byId("kept").textContent = earlier ? `${earlier} of your answers are about words that are no longer on the pages. They are kept, and are exported apart.` : "";
  sessionStorage.setItem(sitting, JSON.stringify({ name: rater.name, mode, current, hash: location.hash }));
  if (!question) video.pause();
  else if (staged !== question.passage) stage(question);
}

function stage({ source, passage }) {
  staged = passage;
  [video.hidden, byId("still").hidden, byId("events").hidden] = [!source.video, !source.stills.length, !passage.events];
  const events = (passage.events ?? []).map(([time, words, standsOut]) => fact(time, words, standsOut ? "telling" : ""));
  byId("events").replaceChildren(...(events.length ? events : [make("li", "", make("time", ""), "The log has nothing here.")]));
  byId("events").scrollTop = Math.max(0, (byId("events").querySelector(".telling")?.offsetTop ?? 0) - 8);
  const standing = passage.score && source.sides.length ? `, at ${passage.score.join("–")}` : "";
  byId("about").textContent = `${source.title}, from ${clock(passage.start)} to ${clock(passage.end)}${standing}`;
  if (source.video && video.dataset.link !== source.video) video.src = video.dataset.link = source.video;
  else replay();
}

function replay() {
  startedAt = performance.now();
  if (!staged || video.hidden) return video.pause();
  video.currentTime = staged.start;
  video.play().catch(() => {}); // a pause that comes first rejects the promise
}

setInterval(() => {
  const { source, passage } = (rater && questions()[current]) ?? {};
  if (!passage) return;
  if (video.currentTime >= passage.end) video.pause();
  showStill(source.stills, Math.min(passage.end - 0.1, passage.start + (performance.now() - startedAt) / 1000));
}, 100);

function turnTo(place) {
  const all = questions();
  current = Math.max(0, Math.min(all.length, place));
  const open = all.findIndex((question) => !isAnswered(question));
  if (current === all.length && open >= 0) current = open; // the end is only for one who has finished
  const question = mode === "scoring" && all[current];
  focus = question ? Math.max(0, data.criteria.findIndex((criterion) => !rater.scoreOf(question, criterion))) : 0;
  show();
}

function turnToOpen(from) {
  const open = questions().findIndex((question, place) => place >= from && !isAnswered(question));
  turnTo(open < 0 ? Infinity : open);
}

function move(steps) {
  focus = Math.max(0, Math.min(data.criteria.length - 1, focus + steps));
  show();
}

function score(value, row = focus) {
  const question = questions()[current];
  const wasAnswered = isAnswered(question);
  if (!rater.score(question, data.criteria[row], value)) return;
  focus = row;
  if (isAnswered(question) && (!wasAnswered || row === data.criteria.length - 1)) turnToOpen(current + 1);
  else move(1);
}

function choose(place) {
  if (rater.choose(questions()[current], WINNERS[place])) turnToOpen(current + 1);
}

function begin(name, chosen = "scoring", place = null) {
  [rater, mode, staged] = [new Rater(name), chosen, null];
  [byId("welcome").hidden, byId("rating").hidden] = [true, false];
  byId("leave").textContent = `Not ${rater.name}?`;
  document.activeElement.blur();
  if (place !== null) turnTo(place);
  else turnToOpen(questions().findIndex(({ source }) => `#${source.key}` === location.hash));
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
  if (!rater || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const digit = Number(questions()[current] && (mode === "scoring" ? /^[1-5]$/ : /^[1-3]$/).exec(event.key));
  const action = digit ? () => (mode === "scoring" ? score(digit) : choose(digit - 1)) : KEYS[event.key];
  // A key that is held down answers once.
  if (action || event.repeat) event.preventDefault();
  if (action && !event.repeat) action();
});
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  begin(byId("rater").value);
};
for (const id of ["scoring", "choosing"]) byId(id).onclick = () => begin(rater.name, id);
byId("previous").onclick = KEYS.ArrowLeft;
byId("next").onclick = KEYS.ArrowRight;
byId("replay").onclick = video.onclick = replay;
byId("leave").onclick = () => {
  sessionStorage.removeItem(sitting);
  [rater, byId("rater").value, byId("welcome").hidden, byId("rating").hidden] = [null, "", false, true];
  video.pause();
  byId("rater").focus();
};
byId("export").onclick = () => {
  const { earlier, ...file } = rater.exported();
  download(`ratings-${rater.name.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`, JSON.stringify(file, null, 1));
};
whenSeekable(replay);
const resumed = JSON.parse(sessionStorage.getItem(sitting));
if (resumed) begin(resumed.name, resumed.mode, resumed.hash === location.hash ? resumed.current : null);
