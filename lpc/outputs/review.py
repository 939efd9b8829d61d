"""The review pages: one for each source, with all but its video inside, and an index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from lpc.evaluation.scores import HUMAN
from lpc.files.location import Location
from lpc.games import game_named
from lpc.outputs.ratings import CRITERIA
from lpc.outputs.report import render, scripts
from lpc.records import Comment, Line, Match, Source, digest
from lpc.storage.receipts import write_with_receipt

INDEX = "index.html"
PASSAGE_SECONDS, MOST_PASSAGES = 20, 20

Link = Callable[[Location], str]


def page_name(source: Source) -> str:
    return f"{source.key}.html"


@dataclass(frozen=True)
class Page:
    source: Source
    title: str
    tracks: dict[str, list[Comment]]  # by system
    human: list[Line]
    reference: str = HUMAN  # what the source's own subtitles are called
    match: Match | None = None
    video: Location | None = None
    stills: list[tuple[float, str]] = field(default_factory=list)  # pictures as data URIs

    @property
    def name(self) -> str:
        return page_name(self.source)

    @property
    def lines(self) -> dict[str, list[Comment]]:
        return self.tracks | (
            {self.reference: [Comment(*line) for line in self.human]} if self.human else {}
        )

    @property
    def key(self) -> str:
        """The key under which the browser stores ratings. It changes with the commentary."""
        return digest(
            self.title, {name: [c.text for c in comments] for name, comments in self.lines.items()}
        )


def write_pages(folder: Location, pages: list[Page], link: Link) -> Location:
    script = scripts("player.js", "watch.js", "rate.js")
    index, review = folder / INDEX, digest(folder.uri)
    for page in pages:
        data = _data(page) | {"review": review, "key": review + page.key}
        values = {"video": page.video and link(page.video), "index": link(index)}
        html = render("review.html", page=page, data=data, script=script, **values)
        write_with_receipt(folder / page.name, html.encode())
    listed = [(page, link(folder / page.name)) for page in pages]
    write_with_receipt(index, render("reviews.html", pages=listed).encode())
    return index


def _data(page: Page) -> dict[str, Any]:
    lines, match = page.lines, page.match
    ends = [track[-1].end for track in lines.values() if track] + [
        time + 1 for time, _ in page.stills[-1:]
    ]
    data = {
        "source": page.title,
        "criteria": CRITERIA,
        "tracks": [
            {"name": name, "lines": [[c.start, c.end, c.text, c.evidence] for c in track]}
            for name, track in lines.items()
        ],
        "passages": _passages(c.start for track in page.tracks.values() for c in track),
        "passageSeconds": PASSAGE_SECONDS,
        "stills": page.stills,
        "duration": max([1, *ends, match.timing.recorded(match.end) if match else 0]),
    }
    if match is None:
        return data
    game, recorded = game_named(match.game), match.timing.recorded
    sides = [team.name for team in match.teams]
    label, points = game.curve(match)
    return data | {
        "curve": {"label": label, "points": [(recorded(clock), lead) for clock, lead in points]},
        "events": [
            (recorded(event.clock), words, event.team == sides[0] if sides else True, facts[0])
            for event, words in zip(match.events, game.descriptions(match), strict=True)
            if (facts := game.facts(event))
        ],
        "start": recorded(min(0, match.events[0].clock)),
        "sides": [team.spoken for team in match.teams[:2]],
    }


def _passages(starts: Iterable[float]) -> list[float]:
    """Where the stretches to rate begin: spread over those in which a model says something."""
    spoken = sorted({start // PASSAGE_SECONDS * PASSAGE_SECONDS for start in starts})
    return spoken[:: -(-len(spoken) // MOST_PASSAGES) or 1]
