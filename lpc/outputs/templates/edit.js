// Correcting, moving, adding and deleting lines. Each change is kept in this browser at once.
const NEW_LINE_SECONDS = 3;
const HINT = byId("evidence").firstChild;
let editing = null;

const rounded = (seconds) => Math.round(seconds * 100) / 100;
const exact = (seconds) => `${clock(rounded(seconds))}.${padded(Math.round(seconds * 100) % 100)}`;

// `83.5`, `83,5`, `1:23.5` or `0:01:23`.
function parseTime(typed) {
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(typed.trim())) return NaN;
  return typed.replace(",", ".").split(":").reduce((total, part) => total * 60 + Number(part), 0);
}

function showTimes() {
  for (const [place, id] of ["start", "end"].entries()) {
    byId(id).value = exact(editing.line[place]);
    byId(id).setCustomValidity("");
  }
}

function openEditor(track, line, isRemembered = false) {
  editing = { track, line, isRemembered };
  player.pause();
  byId("evidence").replaceChildren(make("small", "", `Editing ${track.title}`));
  byId("editor").hidden = false;
  byId("text").value = line[2];
  [byId("speaker").hidden, byId("analyst").checked] = [!line[3], line[3] === "Analyst"];
  showTimes();
  byId("text").focus();
}

function closeEditor() {
  if (editing && !editing.line[2]) {
    editing.track.lines = editing.track.lines.filter((line) => line[2]);
    editing.track.draw();
  }
  editing = null;
  byId("editor").hidden = true;
  byId("evidence").replaceChildren(HINT);
}

function change(values) {
  if (!editing.isRemembered) editing.track.remember();
  editing.isRemembered = true;
  Object.assign(editing.line, values);
  editing.track.save();
}

function moveTo(start) {
  const [from, to] = editing.line;
  change([rounded(start), rounded(start + to - from)]);
  showTimes();
}

function refuse(input, message) {
  input.setCustomValidity(message);
  input.reportValidity();
}

function addLine(track) {
  closeEditor();
  track.remember();
  const start = rounded(player.currentTime);
  const line = [start, start + NEW_LINE_SECONDS, "", track.lines.some((other) => other[3]) ? "Caster" : null];
  track.lines.splice(lastAt(track.lines, start) + 1, 0, line);
  track.draw();
  openEditor(track, line, true);
}

// SRT has no escapes. A zero-width space stops a player from seeing a tag or a timing.
const inert = (text) => text.replace(/<(?=[/a-zA-Z])|\{(?=\\)|--(?=>)/g, "$&\u200b");

function exportLines(track) {
  const stamp = (seconds) => {
    const whole = Math.round(seconds * 1000);
    const parts = [whole / 3600000, (whole / 60000) % 60, (whole / 1000) % 60];
    return `${parts.map((part) => padded(Math.floor(part))).join(":")},${padded(whole % 1000, 3)}`;
  };
  const cues = track.lines.filter((line) => line[2]).map(([start, end, text, speaker], place) => {
    const words = `${speaker ? `${speaker}: ` : ""}${inert(text.replace(/\s+/g, " "))}`;
    return `${place + 1}\n${stamp(start)} --> ${stamp(end)}\n${words}\n\n`;
  });
  download(`${data.stem.split("/").at(-1)}.srt`, cues.join(""));
}

byId("text").oninput = ({ target }) => change({ 2: target.value.trim().replace(/\s+/g, " ") });
byId("start").onchange = ({ target }) => {
  const start = parseTime(target.value);
  if (start < (video?.duration || data.duration)) moveTo(start);
  else refuse(target, "Write a time before the end, such as 1:23.5.");
};
byId("end").onchange = ({ target }) => {
  const end = rounded(parseTime(target.value));
  if (!(end > editing.line[0])) return refuse(target, "Write a time after the start, such as 1:23.5.");
  change({ 1: end });
  showTimes();
};
byId("analyst").onchange = ({ target }) => change({ 3: target.checked ? "Analyst" : "Caster" });
byId("move").onclick = () => moveTo(player.currentTime);
byId("delete").onclick = () => {
  change({ 2: "" });
  closeEditor();
};
byId("editor").onsubmit = (event) => {
  event.preventDefault();
  closeEditor();
};

for (const track of data.tracks) new Track(track);
// Edits outlast the lines that they were made on.
for (const { name, version } of shelf.under(["edits", data.key])) {
  const isShown = data.tracks.some((track) => track.name === name && track.version === version);
  if (!isShown) new Track({ name, version, lines: [] }, `Your edits of an earlier ${name}`);
}
