// One rater's questions and answers. An answer is kept under the rater and the exact words.
class Rater {
  constructor(name) {
    this.name = name.trim().replace(/\s+/g, " ");
    this.key = this.name.toLowerCase();
    this.questions = { scoring: [], choosing: [] };
    for (const source of data.sources) {
      for (const passage of source.passages) this.#ask(source, passage);
    }
  }

  // The same order after a reload, and another for each rater and each passage.
  #shuffled(items, saltOf) {
    const hash = (text) => [...text].reduce((h, c) => Math.imul(h ^ (h >>> 15) ^ c.codePointAt(0), 0x2c1b3c6d), 7);
    return items.map((item) => [hash(this.key + saltOf(item)), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  #ask(source, passage) {
    const about = { page: source.key, source: source.title, start: passage.start };
    const all = passage.candidates.map((candidate) => ({ ...about, ...candidate }));
    const ids = (options) => options.map(({ id }) => id).join();
    // Words that two systems share are scored once, for both.
    for (const options of this.#shuffled([...Map.groupBy(all, ({ text }) => text).values()], ids)) {
      this.questions.scoring.push({ source, passage, options });
    }
    const pairs = all.flatMap((one) => all.filter(({ id, text }) => one.id < id && one.text !== text).map((other) => [one, other]));
    for (const pair of this.#shuffled(pairs, ids)) {
      this.questions.choosing.push({ source, passage, options: this.#shuffled(pair, ({ id }) => ids(pair) + id) });
    }
  }

  #path(kind, options) {
    return [kind, this.key, options[0].page, ...options.map(({ id }) => id).sort()];
  }

  scoreOf({ options }, criterion) {
    const scores = options.map((words) => shelf.get(this.#path("scores", [words]))?.scores[criterion]?.score);
    return scores.every(Boolean) ? scores[0] : undefined;
  }

  score({ options }, criterion, score) {
    return options.every((words) => {
      const path = this.#path("scores", [words]);
      return shelf.set(path, { words, scores: { ...shelf.get(path)?.scores, [criterion]: { score, at: Date.now() } } });
    });
  }

  // 0 or 1, null for a tie, or undefined.
  choiceOf({ options }) {
    return shelf.get(this.#path("choices", options))?.winner;
  }

  choose({ options }, winner) {
    return shelf.set(this.#path("choices", options), { options, winner, at: Date.now() });
  }

  // Also counts the answers about words that are no longer on the pages.
  exported() {
    const current = new Map(this.questions.scoring.flatMap(({ options }) => options).map((w) => [w.page + w.id, w]));
    const latest = (words) => current.get(words.page + words.id) ?? words;
    const ratings = shelf.under(["scores", this.key]).flatMap(({ words, scores }) =>
      Object.entries(scores).map(([criterion, given]) => ({ ...latest(words), criterion, ...given })));
    const choices = shelf.under(["choices", this.key]).map((choice) => ({ ...choice, options: choice.options.map(latest) }));
    const isEarlier = ({ page, id }) => !current.has(page + id);
    const earlier = ratings.filter(isEarlier).length + choices.filter(({ options }) => options.some(isEarlier)).length;
    const versions = data.sources.flatMap(({ key, versions }) => versions.map((version) => ({ page: key, ...version })));
    return { rater: this.name, ratings, choices, versions, earlier };
  }
}
