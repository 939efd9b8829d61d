"""Windows to token ids and back.

By default a player is not a word but a slot, numbered by first appearance in the window and filled
in afterwards, so that players never seen in training come out right. Each line starts with a token
for its time, which lets the decoder follow the play.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from lpc.games import game_named
from lpc.games.mentions import Claims, Glossary
from lpc.language.names import is_cased
from lpc.models.events.settings import EventSettings
from lpc.records import Event, Match, Window

TIME_BINS, TEAM_SLOTS, PLAYER_SLOTS = 12, 4, 36
PAD, START, END, UNKNOWN, SOMEONE_ELSE, FIRST_TIME = range(6)
FIRST_SLOT = FIRST_TIME + TIME_BINS
FIRST_WORD = FIRST_SLOT + TEAM_SLOTS + PLAYER_SLOTS
SPECIALS = ["<pad>", "<start>", "<end>", "<unk>", *(f"<{id}>" for id in range(4, FIRST_WORD))]
SPACE = "\u2581"
PUNCTUATION = rf"[^\w'{SPACE}]"
MOST_RECORDS, MOST_HELPERS = 24, 2

Record = tuple[str, str | int]  # a key and its value: a word, or the id of a slot
Ids = NDArray[np.int64]


def linearise(event: Event) -> list[tuple[str, str]]:
    """The paper's section 4.3: the log's fields, each to be read as `value|key`."""

    def spelt(value: Any) -> str:
        written = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        return written.replace('"', "").replace(" ", "_")

    named = {"actor": event.actor, "target": event.target, "team": event.team}
    # Riot's logs name their players by id. Only a log that names them nowhere needs them added.
    fields = event.attributes or {key: value for key, value in named.items() if value}
    return [("type", spelt(event.type)), *((key, spelt(value)) for key, value in fields.items())]


class Situation:
    """One window as a model sees it."""

    def __init__(self, match: Match, window: Window, settings: Any) -> None:
        self.window, self.settings, self.game = window, settings, game_named(match.game)
        events = [e for e in window.events if not (settings.slots and e.type in self.game.routine)]
        # Past the limit, it is minor events that go.
        kept = sorted(range(len(events)), key=lambda n: not self.game.facts(events[n]))
        self.events = [events[n] for n in sorted(kept[: settings.most_events])]
        players = dict.fromkeys(name for event in self.events for name in event.players)
        self.slots: dict[str, int] = {}
        if settings.slots:
            teams = (team.name for team in match.teams)
            self.slots |= zip(teams, range(FIRST_SLOT, FIRST_SLOT + TEAM_SLOTS), strict=False)
            self.slots |= zip(players, range(FIRST_SLOT + TEAM_SLOTS, FIRST_WORD), strict=False)
        spoken = match.spoken_names()
        self.fillers = {slot: spoken.get(name, name) for name, slot in self.slots.items()}

    def time_bin(self, clock: float) -> int:
        share = (clock - self.window.start) / (self.window.end - self.window.start)
        return min(TIME_BINS - 1, max(0, int(share * TIME_BINS)))

    def records(self) -> list[list[Record]]:
        """The state of play, then each event."""
        state = self.window.state.items() if self.settings.slots else ()
        first: list[Record] = [("type", "state"), *((key, str(value)) for key, value in state)]
        return [records[:MOST_RECORDS] for records in (first, *map(self.records_of, self.events))]

    def records_of(self, event: Event) -> list[Record]:
        if not self.settings.slots:
            return list(linearise(event))
        named = [("actor", event.actor), ("target", event.target), ("team", event.team)]
        named += [("helper", name) for name in event.others[:MOST_HELPERS]]
        return [
            ("type", event.type),
            *((key, self.slots[name]) for key, name in named if name in self.slots),
            *([("subject", event.subject)] if event.subject else []),
            *self.game.features(event).items(),
        ]

    def pieces(self, claims: Claims, cased: bool) -> Iterator[str | int]:
        """The commentary, as text to tokenise between the ids of times and slots."""
        time_bin = None
        for line in self.window.lines or []:
            done, text = 0, " " + line.text
            if self.settings.slots:
                if time_bin != (time_bin := self.time_bin(line.start)):
                    yield FIRST_TIME + time_bin
                for mention in claims.people(text, cased):
                    yield text[done : mention.start].rstrip()
                    yield self.slots.get(mention.name, SOMEONE_ELSE)
                    done = mention.end
            yield text[done:]


def transcribed(
    match: Match, windows: list[Window], settings: Any, glossary: Glossary
) -> Iterator[tuple[Situation, list[str | int]]]:
    claims, cased = Claims(match, glossary), is_cased(window.text for window in windows)
    for window in windows:
        situation = Situation(match, window, settings)
        yield situation, list(situation.pieces(claims, cased))


def learn_vocabulary(
    situations: Iterable[tuple[Situation, list[str | int]]], settings: EventSettings
) -> dict[str, Any]:
    keys, values = Counter[str](), Counter[str]()

    def texts() -> Iterator[str]:
        for situation, pieces in situations:
            records = [record for event in situation.records() for record in event]
            keys.update(key for key, _ in records)
            values.update(value for _, value in records if isinstance(value, str))
            yield from (piece for piece in pieces if isinstance(piece, str))

    options: Any = {
        "vocab_size": settings.vocabulary,
        "special_tokens": SPECIALS,
        "show_progress": False,
    }
    trainer: Any
    if settings.subwords:
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
        trainer = trainers.BpeTrainer(min_frequency=2, **options)
    else:
        tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
        trainer = trainers.WordLevelTrainer(**options)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Metaspace(SPACE, "never"),
            pre_tokenizers.Split(Regex(PUNCTUATION), "isolated"),
        ]
    )
    tokenizer.train_from_iterator(texts(), trainer)
    return {
        "tokenizer": tokenizer.to_str(),
        "keys": sorted(keys),
        "values": sorted(sorted(values), key=lambda value: -values[value])[: settings.vocabulary],
    }


class Vocabulary:
    """Words and values share one range of ids, so that a value which is a word can be copied."""

    def __init__(self, spec: dict[str, Any], copies_words: bool) -> None:
        self.tokenizer = Tokenizer.from_str(spec["tokenizer"])
        self.tokenizer.encode_special_tokens = True  # "<end>" in a subtitle is only text
        self.words = self.size = self.tokenizer.get_vocab_size()
        self.keys = {key: id for id, key in enumerate(spec["keys"], 2)}  # after padding and unknown
        self.values: dict[str, int] = {}
        for value in spec["values"]:
            word = self.tokenizer.token_to_id(SPACE + value) if copies_words else None
            self.values[value] = word or self.size
            self.size += word is None

    def inputs(self, situation: Situation) -> tuple[Ids, Ids, Ids]:
        """Keys and values as (events, records), and each event's time bin."""
        known = self.keys.keys() | {"type"}  # it learned nothing of any other key
        events = [[r for r in records if r[0] in known] for records in situation.records()]
        keys, values = np.zeros((2, len(events), max(map(len, events))), np.int64)
        for row, records in enumerate(events):
            keys[row, : len(records)] = [self.keys.get(key, 1) for key, _ in records]
            values[row, : len(records)] = [
                v if isinstance(v, int) else self.values.get(v, UNKNOWN) for _, v in records
            ]
        return (
            keys,
            values,
            np.array([0, *(situation.time_bin(event.clock) for event in situation.events)]),
        )

    def targets(self, pieces: list[str | int]) -> Ids:
        ids = [[p] if isinstance(p, int) else self.tokenizer.encode(p).ids for p in pieces]
        return np.array([id for piece_ids in ids for id in piece_ids] + [END])

    def lines(self, ids: list[int], situation: Situation) -> list[tuple[int | None, str]]:
        """Each line, with its time bin if the model gave one."""
        lines: list[tuple[int | None, list[str]]] = [(None, [])]
        for id in ids:
            if FIRST_TIME <= id < FIRST_SLOT:
                lines.append((id - FIRST_TIME, []))
            elif id in situation.fillers:
                lines[-1][1].append(" " + situation.fillers[id])
            elif id == UNKNOWN or id >= FIRST_WORD:
                word = str(self.tokenizer.id_to_token(id)).replace(SPACE, " ")
                lines[-1][1].append(" " + word if id == UNKNOWN else word)
        spelt = ((time_bin, " ".join("".join(parts).split())) for time_bin, parts in lines)
        return [(time_bin, text) for time_bin, text in spelt if text]
