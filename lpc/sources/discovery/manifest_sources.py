"""Makes sources of a manifest's rows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from lpc.errors import UsageError
from lpc.files.location import Location
from lpc.records import FileInfo, Source
from lpc.sources.discovery.gathering import Hints, around, source_of, sources_in
from lpc.sources.discovery.manifest import Row, read_manifest
from lpc.sources.discovery.pairing import Bundle


def in_manifest(manifest: Location, root: Location, hints: Hints) -> list[Source]:
    rows = read_manifest(manifest)
    # A row that leaves out subtitles or details takes those beside its files, as a folder would.
    bare = {Location(row["video"]) for row in rows if "video" in row and "subtitles" not in row}
    bare |= {
        Location(row["events"])
        for row in rows
        if "events" in row and not {"details", "subtitles"} <= row.keys()
    }
    listing = around(bare)
    beside = {source.path: source for source in sources_in(listing, bare, root, hints).sources}
    bundles = [(row, bundle) for row in rows for bundle in _bundles_of(row, beside)]
    unlisted = sorted({file for _, bundle in bundles for file in bundle.members} - listing.keys())
    with ThreadPoolExecutor(32) as pool:
        listing.update(zip(unlisted, pool.map(_info, unlisted), strict=True))

    sources: dict[str, Source] = {}
    for row, bundle in bundles:
        labels = ["game", "group", "split", *(["period", "offset"] * (bundle.kind == "events"))]
        source = replace(
            source_of(bundle, listing, root), **{k: row[k] for k in labels if k in row}
        )
        source = replace(source, manifest=manifest.uri)
        earlier = sources.setdefault(source.key, source)
        # A broadcast is listed once for each of its games.
        if earlier != (source if "group" in row else replace(source, group=earlier.group)):
            raise UsageError(f"{manifest.name} lists {source.name} twice, with different cells")
    return list(sources.values())


def _info(file: Location) -> FileInfo:
    try:
        return file.info()
    except OSError:  # reading its source will give the cause
        return FileInfo(file.uri, "missing")


def _bundles_of(row: Row, beside: dict[str, Source]) -> Iterator[Bundle]:
    def file(column: str, owner: str = "") -> Location | None:
        path = row.get(column) or getattr(beside.get(row.get(owner, "")), column, None)
        return Location(path) if path else None

    def present(*files: Location | None) -> list[Location]:
        return [file for file in files if file]

    video, log = file("video"), file("events")
    subtitles, details = (
        file("subtitles", "video" if video else "events"),
        file("details", "events"),
    )
    if video:
        yield Bundle("video", video, subtitles, present(video, subtitles))
    if log:
        yield Bundle("events", log, subtitles, present(log, details, subtitles), details, video)
    if subtitles and not video and not log:
        yield Bundle("subtitles", subtitles, subtitles, [subtitles])
