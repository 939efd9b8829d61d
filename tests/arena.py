"""A generated game in the generic form, with commentary that never uses the log's own words."""

import json
import random

from tests.footage import write_srt

TEAMS = ("Foxes", "Owls")
WORDINGS = {
    "goal": ["{a} finds the net", "{a} buries it", "{a} tucks it away for the {team}"],
    "foul": ["{a} trips {b}", "{a} clatters into {b}", "the whistle goes against {a}"],
    "pass": ["{a} knocks it sideways", "{a} rolls it along", "a tidy ball from {a}"],
    "block": ["{a} gets in the way", "{a} stands firm", "{a} smothers it"],
}
OPENERS = ["Now", "And", "Well", "Oh", "Here", "This time", "At last", "So", "Then", "Once more"]
CLOSERS = ["in the rain", "in a hurry", "with ease", "on the left", "on the right", "somehow"]
CLOSERS += ["from deep", "at pace", "after a wait", "once again", "as the crowd sings", "calmly"]
SPLITS = ["train"] * 14 + ["validation"] * 2 + ["test"] * 10


def match(number, length=50):
    """Its events, and its lines as (start, end, text). Each match has players of its own."""
    draw = random.Random(number)

    def word():
        return "".join(draw.choice("bdgkmrtz") + draw.choice("aeiou") for _ in range(4)).title()

    squads = {team: [f"{word()} {word()}" for _ in range(3)] for team in TEAMS}
    events, lines, time = [], [], 0
    for _ in range(length):
        time += draw.randint(6, 25)
        (kind,), (team, other) = draw.choices(list(WORDINGS), [2, 2, 4, 3]), draw.sample(TEAMS, 2)
        actor, target = draw.choice(squads[team]), draw.choice(squads[other])
        event = {"time": time, "type": kind, "actor": actor, "team": team}
        events.append(event | {"major": kind in ("goal", "foul"), "target": target})
        if kind != "pass" or draw.random() < 0.5:
            names = {"a": actor.split()[1], "b": target.split()[1], "team": team}
            words = draw.choice(OPENERS), draw.choice(WORDINGS[kind]), draw.choice(CLOSERS)
            lines.append((time + 0.5, time + 3.5, " ".join(words).format(**names) + "."))
    return events, lines


def write_archive(folder):
    rows = ["events,subtitles,offset,split"]
    for number, split in enumerate(SPLITS):
        events, lines = match(number)
        (folder / f"m{number}.jsonl").write_text("\n".join(map(json.dumps, events)))
        write_srt(folder / f"m{number}.srt", lines)
        rows.append(f"m{number}.jsonl,m{number}.srt,0,{split}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder


def write_system(folder, lines_for):
    """A folder of subtitles for the test matches."""
    folder.mkdir(parents=True)
    for number in (n for n, split in enumerate(SPLITS) if split == "test"):
        write_srt(folder / f"m{number}.srt", lines_for(number))
    return folder


def another_commentator(number):
    """Lines that are as true and as natural as the archive's, in other random words."""
    draw, (_, lines) = random.Random(-number), match(number)

    def reworded(text):
        opener = next(o for o in OPENERS if text.startswith(f"{o} "))
        closer = next(c for c in CLOSERS if text.endswith(f" {c}."))
        core = text[len(opener) : -len(closer) - 1]
        return f"{draw.choice(OPENERS)}{core}{draw.choice(CLOSERS)}."

    return [(start, end, reworded(text)) for start, end, text in lines]
