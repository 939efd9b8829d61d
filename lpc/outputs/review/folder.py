"""A review's folder. It keeps a record of each source, and writes the pages from all of them."""

from collections.abc import Callable
from typing import Self

import orjson

from lpc.files.location import Location
from lpc.outputs.report import render, scripts
from lpc.outputs.review.page import Json, Page, record_of
from lpc.outputs.review.ratings import CRITERIA
from lpc.records import Source, digest, now
from lpc.storage.metadata import claim
from lpc.storage.receipts import require_replaceable, write_with_receipt

INDEX, RATE = "index.html", "rate.html"

Link = Callable[[str], str]  # from a path below the folder


class ReviewFolder:
    def __init__(self, root: Location) -> None:
        self.root, self.records, self.written = root, root / ".lpc" / "sources", now()
        self.keys = {file.name.removesuffix(".json") for file in self.records.files()}
        self.keys = {key for key in self.keys if not key.startswith(".")}
        # Browsers keep scores and edits under it, so it must outlast a move of the folder.
        self.id = self._read(min(self.keys))["review"] if self.keys else digest(root.uri)

    @classmethod
    def claim(cls, root: Location, sources: list[Source]) -> Self:
        claim(root, "review", r"(index|[0-9a-f]{16})\.html")
        folder = cls(root)
        keys = folder.keys | {source.key for source in sources}
        for name in (INDEX, RATE, *(f"{key}.html" for key in keys)):
            require_replaceable(root / name)
        return folder

    def _read(self, key: str) -> Json:
        return dict(orjson.loads((self.records / f"{key}.json").read_bytes()))

    def add(self, page: Page) -> None:
        key = page.source.key
        earlier = self._read(key) if key in self.keys else None
        record = record_of(page, self.root, earlier, self.written) | {"review": self.id}
        (self.records / f"{key}.json").write_bytes(orjson.dumps(record))
        self.keys.add(key)

    def write_pages(self, link: Link) -> Location:
        """Those of earlier sources too, since their links may have expired. Gives the index."""
        links = {"index": link(INDEX), "rate": link(RATE)}
        script = scripts("common.js", "player.js", "tracks.js", "edit.js", "match.js")
        listed, rated = [], []
        for record in map(self._read, self.keys):
            record["video"] = record["video"] and link(record["video"])
            record["stills"] = [(time, link(path)) for time, path in record["stills"]]
            passages = [passage for passage in record.pop("passages") if passage["candidates"]]
            name = f"{record['key']}.html"
            self._write(name, "review.html", data=record, script=script, **links)
            about = {key: record[key] for key in ("key", "title", "stem", "kind", "absent")}
            counts = {track["name"]: len(track["lines"]) for track in record["tracks"]}
            listed.append(about | {"link": link(name), "lines": counts, "can_rate": bool(passages)})
            rated.append(_to_rate(record, passages))
        for each in (listed, rated):
            each.sort(key=lambda source: (source["stem"], source["key"]))
        data = {"review": self.id, "criteria": CRITERIA, "sources": rated}
        script = scripts("common.js", "scores.js", "rate.js")
        self._write(RATE, "rate.html", data=data, script=script, **links)
        self._write(INDEX, "reviews.html", sources=listed, written=self.written, **links)
        return self.root / INDEX

    def _write(self, name: str, template: str, **values: object) -> None:
        write_with_receipt(self.root / name, render(template, **values).encode())


def _to_rate(record: Json, passages: list[Json]) -> Json:
    candidates = [words for passage in passages for words in passage["candidates"]]
    return {key: record[key] for key in ("key", "title", "stem", "video", "stills")} | {
        "sides": record["match"]["sides"] if record["match"] else [],
        "versions": [
            {
                "system": track["name"],
                "version": track["version"],
                "written": track["written"],
                "ids": [words["id"] for words in candidates if words["system"] == track["name"]],
            }
            for track in record["tracks"]
        ],
        "passages": passages,
    }
