"""Finds out before any work whether the sources that were listed can be read."""

from collections import defaultdict

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.games import HEAD_BYTES
from lpc.records import Source


def require_readable(sources: list[Source]) -> None:
    """The right to list a bucket is not the right to read it. Tries a few files of each."""
    buckets = defaultdict(list)
    for source in sources:
        file = Location(source.subtitles or source.path)
        if not file.is_local and source.size and not source.only_embeds:
            buckets[file.bucket].append(file)
    for bucket, files in buckets.items():
        refusals = [error for file in files[:3] if (error := _refusal(file))]
        if len(refusals) == len(files[:3]):
            raise LpcError(f"cannot read from s3://{bucket}: {refusals[0]}")


def _refusal(file: Location) -> OSError | None:
    try:
        file.read_text(HEAD_BYTES)  # a smaller buffer would not hold the store's refusal
    except OSError as error:
        return error if "ACCESS_DENIED" in str(error) else None
    return None
