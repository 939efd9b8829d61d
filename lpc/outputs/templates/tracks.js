// A column for each system. A line is [start, end, text, speaker], and edits replace the list.
const LINES_A_BLOCK = 50; // the browser lays out only the blocks that are in view

class Track {
  constructor({ name, version, lines }, title = name) {
    Object.assign(this, { name, version, title, written: lines, history: [] });
    this.path = ["edits", data.key, name, version];
    this.evidence = new Map(lines.map(([start, , text, , facts]) => [`${start} ${text}`, facts ?? []]));
    this.list = make("div", "lines");
    this.follow = follower(this.list);
    this.undoing = button("Undo", () => this.undo(), "undo");
    this.resetting = button("Reset", () => this.reset(), "reset");
    const tools = [button("Add a line", () => addLine(this), "add"), button("Export", () => exportLines(this), "export")];
    const toolbar = make("div", "row", ...tools, this.undoing, this.resetting);
    this.heading = make("h2", "");
    byId("tracks").append(make("div", "card track", this.heading, toolbar, this.list));
    followers.push((time) => this.mark(time));
    addEventListener("storage", ({ key }) => key === shelf.key(this.path) && this.load());
    this.load();
  }

  load() {
    const edits = shelf.get(this.path);
    this.isEdited = Boolean(edits);
    this.lines = edits?.lines ?? this.written.map((line) => line.slice(0, 4));
    if (editing?.track === this) editing = null;
    byId("editor").hidden = !editing;
    this.draw();
  }

  save() {
    this.lines.sort(([a], [b]) => a - b);
    this.isEdited = true;
    shelf.set(this.path, { name: this.name, version: this.version, lines: this.lines.filter((line) => line[2]) });
    this.draw();
  }

  remember() {
    this.history.push(structuredClone(this.lines));
  }

  undo() {
    closeEditor();
    this.lines = this.history.pop();
    this.save();
  }

  reset() {
    if (!confirm(`Discard all your edits of ${this.title}?`)) return;
    this.remember();
    shelf.remove(this.path);
    this.load();
  }

  draw() {
    this.buttons = this.lines.map((line) => {
      const item = button(make("time", "", clock(line[0])), () => this.choose(line), "line");
      item.append(make("span", "", ...(line[3] ? [make("small", "", `${line[3]}: `)] : []), line[2]));
      item.classList.toggle("changed", !this.evidence.has(`${line[0]} ${line[2]}`));
      return item;
    });
    const blocks = [];
    for (let first = 0; first < this.buttons.length; first += LINES_A_BLOCK) {
      blocks.push(make("div", "", ...this.buttons.slice(first, first + LINES_A_BLOCK)));
    }
    this.list.replaceChildren(...(blocks.length ? blocks : [make("p", "padded soft", "It says nothing.")]));
    this.heading.textContent = this.title + (this.isEdited && this.title === this.name ? ", with your edits" : "");
    [this.undoing.hidden, this.resetting.hidden] = [!this.history.length, !this.isEdited];
    shown = null;
  }

  mark(time) {
    const place = lastAt(this.lines, time);
    this.marked?.classList.remove("now");
    this.marked = place >= 0 && time < this.lines[place][1] + 0.3 ? this.buttons[place] : null;
    this.marked?.classList.add("now");
    this.follow(this.buttons[Math.max(0, place)]);
  }

  choose(line) {
    closeEditor();
    seek(line[0]);
    const evidence = this.evidence.get(`${line[0]} ${line[2]}`) ?? [];
    const facts = evidence.map(([time, words]) => (time === null ? fact(time, words) : seeking(fact(time, words), time)));
    byId("evidence").replaceChildren(
      make("div", "pair", make("small", "", this.title), button("Edit", () => openEditor(this, line), "edit")),
      make("p", "", make("strong", "", line[2])),
      make("ol", "facts", ...facts),
    );
    byId("selection").scrollIntoView({ block: "nearest" });
  }
}
