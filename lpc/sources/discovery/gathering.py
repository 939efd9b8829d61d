"""Makes sources of the files that were asked for, with their companions from a listing."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lpc.files.location import Location
from lpc.records import Source, SourceRow
from lpc.sources.discovery import logs
from lpc.sources.discovery.listing import Listing, info_of, users_files
from lpc.sources.discovery.match_ids import match_id
from lpc.sources.discovery.pairing import Bundle, Contents, bundle_files
from lpc.sources.discovery.roles import known_roles, roles_of, why_unused
from lpc.sources.file_names import CAPTIONS, video_id
from lpc.storage.file_index import FileIndex


@dataclass(frozen=True)
class Discovered:
    sources: list[Source]
    ignored: dict[str, str]  # each file that is part of no source, and why
    index: FileIndex = field(default_factory=FileIndex, compare=False)


@dataclass(frozen=True)
class Hints:
    language: str = "en"
    held: Sequence[SourceRow] = ()  # their unchanged files need not be opened to know what they are
    index: FileIndex = field(default_factory=FileIndex)

    @cached_property
    def known(self) -> dict[str, str]:
        return known_roles(self.held)

    def roles_of(self, files: Iterable[Location], listing: Listing) -> dict[Location, str | None]:
        opened = (file for file in files if file.name.lower() != CAPTIONS)
        return roles_of(opened, listing, self.index, self.known)


def source_of(bundle: Bundle, listing: Listing, root: Location) -> Source:
    def name(file: Location) -> str:
        if file == root:
            return file.name
        # Outside the root, a bare name could be that of other files too.
        return re.sub(r"^(\.\./)+", "", posixpath.relpath(f"/{file.path}", f"/{root.path}"))

    return Source(
        kind=bundle.kind,
        path=bundle.path.uri,
        name=name(bundle.path),
        subtitles=bundle.subtitles.uri if bundle.subtitles else None,
        size=sum(listing[file].size for file in bundle.members),
        details=bundle.details.uri if bundle.details else None,
        video=bundle.video.uri if bundle.video else None,
        files={f.uri: info_of(f, listing) for f in (*bundle.members, bundle.video) if f},
    )


def sources_in(
    listing: Listing, asked: Iterable[Location], root: Location, hints: Hints
) -> Discovered:
    """The sources that hold any of the files asked for. Their other files come from `listing`."""
    wanted = set(asked)
    titles = {title for file in wanted for title in _titles(file)}
    related = (file for file in listing if file in wanted or titles.intersection(_titles(file)))
    roles = hints.roles_of(related, listing)
    timed = {file for file, role in roles.items() if role == "subtitles"}
    empty = {file for file, info in listing.items() if info.size == 0}
    paired = logs.with_logs(
        list(bundle_files(listing, Contents(timed, empty), hints.language)), roles
    )
    bundles = [bundle for bundle in paired if wanted.intersection(bundle.members)]
    bundles = _with_details_by_id(bundles, roles, listing, hints)
    unused = sorted(wanted.difference(*(bundle.members for bundle in bundles)))
    return Discovered(
        [source_of(bundle, listing, root) for bundle in bundles],
        {file.uri: why_unused(file, roles.get(file), hints.language) for file in unused},
    )


def _with_details_by_id(
    bundles: list[Bundle], roles: dict[Location, str | None], listing: Listing, hints: Hints
) -> list[Bundle]:
    def id_of(file: Location) -> str:
        return match_id(info_of(file, listing), hints.index)

    unopened = [file for file in listing if file.suffix == ".json" and file not in roles]
    if unopened and any(id_of(bundle.path) for bundle in bundles if logs.lacks_details(bundle)):
        roles = roles | hints.roles_of(unopened, listing)
    details = (file for file, role in roles.items() if role == "details")
    return list(logs.with_details_by_id(bundles, details, id_of))


def _titles(file: Location) -> set[str]:
    """A file's possible titles. Only files that share one with a requested file are opened."""
    opening = re.split(r"[.[]", unicodedata.normalize("NFC", file.name))[0]
    title = logs.series_of(logs.bare(opening))
    return {title, video_id(file) or title}


def around(files: Iterable[Location]) -> Listing:
    folders = logs.folders_beside(files)
    return {f: info for folder in folders for f, info in users_files(folder, False).items()}
