"""What the pages show of one source, as plain values for their scripts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lpc.files.location import Location
from lpc.games.plays import title_of
from lpc.outputs.review.match import MatchView
from lpc.records import Comment, Line, Match, Source, digest

PASSAGE_SECONDS, MOST_PASSAGES = 20, 20
MOST_EVIDENCE_TO_RATE = 6  # of a line. A summary may rest on hundreds of events.

Json = dict[str, Any]


@dataclass(frozen=True)
class Page:
    source: Source
    stem: str
    tracks: dict[str, list[Comment]]  # by system
    absent: list[str]  # the systems that have nothing for it
    reference: str  # what the source's own subtitles are called
    human: list[Line] = field(default_factory=list)
    match: Match | None = None
    video: Location | None = None
    stills: list[tuple[float, Location]] = field(default_factory=list)


def record_of(page: Page, folder: Location, earlier: Json | None, written: str) -> Json:
    """`earlier` is the source's last record, whose passages may have been rated."""
    view = MatchView(page.match) if page.match else None
    human = {page.reference: [Comment(*line) for line in page.human]} if page.human else {}
    since = {(t["name"], t["version"]): t["written"] for t in earlier["tracks"]} if earlier else {}
    tracks = []
    for name, comments in (page.tracks | human).items():
        version = digest([(comment.start, comment.text) for comment in comments])
        lines = [
            [c.start, c.end, c.text, c.speaker, [_evidence(item, view) for item in c.evidence]]
            for c in comments
        ]
        dated = {"version": version, "written": since.get((name, version), written)}
        tracks.append({"name": name, "lines": lines, **dated})
    spoken = (comment.start for comments in page.tracks.values() for comment in comments)
    starts = _passage_starts(spoken, [p["start"] for p in earlier["passages"]] if earlier else [])
    ends = [c.end for comments in (page.tracks | human).values() for c in comments]
    ends += [time + 1 for time, _ in page.stills[-1:]] + ([view.end] if view else [])
    teams = page.match and title_of(page.match)

    def below(file: Location) -> str:
        return file.uri.removeprefix(f"{folder}/")

    return {
        "key": page.source.key,
        "title": ", ".join(filter(None, [teams, view.period])) if teams and view else page.stem,
        "stem": page.stem,
        "kind": f"{page.match.game} match" if page.match else page.source.kind,
        "video": page.video and below(page.video),
        "stills": [(time, below(file)) for time, file in page.stills],
        "duration": max([1, *ends]),
        "tracks": tracks,
        "absent": page.absent,
        "match": view and view.as_json(),
        "passages": [_passage(start, tracks, view) for start in starts],
    }


def _evidence(item: Json, view: MatchView | None) -> tuple[float | None, str]:
    if "line" in item:
        words = f"It matches the line “{item['line']}”"
    elif isinstance(item.get("score"), int | float):
        words = f"This frame fits with a score of {item['score']:.2f}."
    elif view and "type" in item:
        words = view.sentence_for(item)
    else:
        words = ", ".join(str(v) for key, v in item.items() if v and key not in ("time", "clock"))
    return item.get("time"), words


def _passage_starts(spoken: Iterable[float], earlier: list[float]) -> list[float]:
    """Spread over the stretches in which a system says something. Those of before all stay."""
    new = sorted({start // PASSAGE_SECONDS * PASSAGE_SECONDS for start in spoken} - set(earlier))
    count = min(MOST_PASSAGES - len(earlier), len(new))
    return sorted(earlier + [new[n * len(new) // count] for n in range(count)])


def _passage(start: float, tracks: list[Json], view: MatchView | None) -> Json:
    end, candidates, evidence = start + PASSAGE_SECONDS, [], list[Any]()
    for track in tracks:
        lines = [line for line in track["lines"] if start <= line[0] < end]
        evidence += [item for line in lines for item in line[4][-MOST_EVIDENCE_TO_RATE:]]
        if text := " ".join(line[2] for line in lines):
            dated = {key: track[key] for key in ("version", "written")}
            named = {"id": digest(start, track["name"], text), "system": track["name"]}
            candidates.append(named | dated | {"text": text})
    log = view.around(start, end, evidence) if view else {}
    return {"start": start, "end": end, "candidates": candidates, **log}
