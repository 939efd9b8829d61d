"""Makes sources of the files that were asked for, with their companions from a listing."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lpc.records import Source, SourceRow
from lpc.sources import logs
from lpc.sources.listing import Listing, users_files, version_of
from lpc.sources.names import CAPTIONS, video_id
from lpc.sources.pairing import Bundle, Contents, bundle_files
from lpc.sources.roles import known_roles, roles_of, why_unused
from lpc.storage.location import Location


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    ignored: dict[str, str]  # each file that is part of no source, and why


@dataclass(frozen=True)
class Hints:
    language: str = "en"
    held: Sequence[SourceRow] = ()  # their unchanged files need not be opened to know what they are

    @cached_property
    def _by_path(self) -> dict[str, list[SourceRow]]:
        rows: dict[str, list[SourceRow]] = {}
        for row in self.held:
            rows.setdefault(row.path, []).append(row)
        return rows

    def held_in(self, listing: Listing) -> Iterator[SourceRow]:
        """At the listing's cost, not the dataset's: each manifest has a listing of its own."""
        return (row for file in listing for row in self._by_path.get(file.uri, ()))


def source_of(bundle: Bundle, listing: Listing, root: Location) -> Source:
    def name(file: Location) -> str:
        if file == root:
            return file.name
        # Outside the root, a bare name could be that of other files too.
        return re.sub(r"^(\.\./)+", "", posixpath.relpath(f"/{file.path}", f"/{root.path}"))

    members = [(file, listing[file]) for file in bundle.members]
    return Source(
        kind=bundle.kind,
        path=bundle.path.uri,
        name=name(bundle.path),
        subtitles=bundle.subtitles.uri if bundle.subtitles else None,
        group=name(bundle.log) if bundle.log else None,
        size=sum(info.size or 0 for _, info in members),
        version=version_of(members),
        media_version=version_of(member for member in members if member[0] != bundle.subtitles),
        details=bundle.details.uri if bundle.details else None,
        video=bundle.video.uri if bundle.video else None,
    )


def among(listing: Listing, asked: Iterable[Location], root: Location, hints: Hints) -> Found:
    """The sources that hold any of the files asked for. Their other files come from `listing`."""
    wanted = set(asked)
    titles = {title for file in wanted for title in _titles(file)}
    related = (file for file in listing if file in wanted or titles.intersection(_titles(file)))
    opened = (file for file in related if file.name.lower() != CAPTIONS)
    roles = roles_of(opened, dict(known_roles(hints.held_in(listing), listing)))
    timed = {file for file, role in roles.items() if role == "subtitles"}
    empty = {file for file, info in listing.items() if info.size == 0}
    paired = logs.with_logs(
        list(bundle_files(listing, Contents(timed, empty), hints.language)), roles
    )
    bundles = [bundle for bundle in paired if wanted.intersection(bundle.members)]
    unused = sorted(wanted.difference(*(bundle.members for bundle in bundles)))
    return Found(
        [source_of(bundle, listing, root) for bundle in bundles],
        {file.uri: why_unused(file, roles.get(file), hints.language) for file in unused},
    )


def _titles(file: Location) -> set[str]:
    """Loosely. Only a file that shares one with a file that was asked for is opened."""
    opening = re.split(r"[.[]", unicodedata.normalize("NFC", file.name))[0]
    title = logs.series_of(logs.bare(opening))
    return {title, video_id(file) or title}


def around(files: Iterable[Location]) -> Listing:
    folders = logs.folders_beside(files)
    return {f: info for folder in folders for f, info in users_files(folder, False).items()}
