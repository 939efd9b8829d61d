"""The picture and the video of a hit. Where they might show another moment, there are none."""

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import clock
from lpc.ingestion.plan.staleness import staleness
from lpc.records import SourceRow
from lpc.search_index.archive import Archive, Hit
from lpc.sources.timelines import SAME_LENGTH_SECONDS
from lpc.storage.file_index import FileIndex

LEAST_REACH_SECONDS = 2


class NoFootageError(Exception):
    """It is no fault that a hit has no picture. The message says why it has none."""


def recording_of(hit: Hit, archive: Archive) -> SourceRow:
    """The source with the pictures: the hit's, or its log's video."""
    source = recording = hit.source
    if source.kind == "events":
        recording = next((r for r in archive.sources if r.source_id == source.video_id), source)
    if not recording.frames:
        raise NoFootageError("it has no video")
    if recording is not source:
        is_aligned = source.listed_offset is not None or source.offset or source.pairs
        if not (is_aligned or abs(recording.duration - source.duration) <= SAME_LENGTH_SECONDS):
            raise NoFootageError("no offset says where the game starts in its video")
        if not hit.is_placed:
            raise NoFootageError("this part of the game was not found in its video")
    if hit.time < 0:
        raise NoFootageError("it is before its video starts")
    if recording.kind != "images" and hit.time > recording.duration:
        raise NoFootageError(f"it is after its video ends, at {clock(recording.duration)}")
    return recording


def picture_of(hit: Hit, archive: Archive) -> bytes:
    frame = archive.dataset.frame_near(recording_of(hit, archive), hit.time, ["time", "image"])
    if abs(frame["time"] - hit.time) > max(
        LEAST_REACH_SECONDS, 2 / archive.dataset.settings["fps"]
    ):
        raise NoFootageError("the dataset has no frame near it")
    return bytes(frame["image"])


def video_of(hit: Hit, archive: Archive) -> Location:
    recording = recording_of(hit, archive)
    if recording.kind != "video":
        raise NoFootageError("it has pictures, but no video")
    video = Location(recording.path)
    if (info := video.info()).kind != "file":
        raise SourceError(f"{video.name} is no longer there; ingest it from its new place")
    if recording.content:
        is_same = FileIndex().entry(info, True).content == recording.content
    else:  # format 1 knew a file only by its size and time
        is_same = staleness(recording, FileIndex()) is None
    if not is_same:
        raise SourceError(f"{video.name} has changed since it was ingested; ingest it again")
    return video
