from dataclasses import fields, replace

import numpy as np

from lpc.files.location import Location
from lpc.ingestion.columns import CONTENTS, UNREAD, parts_in, to_batch, to_batches
from lpc.ingestion.parts import Failure, Outcome, Part, Place, Rows, Spilled, unread
from lpc.ingestion.stages import stages_for
from lpc.ingestion.stages.read import line_part, read_source
from lpc.records import Line, Segment, Sound, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.storage.tables import with_embeddings, with_visual_embeddings


def test_every_kind_of_part_crosses_as_typed_columns_and_comes_back_equal(sample, tmp_path):
    stored = SourceRow("id", "/a.mp4", "a.mp4", "video", frames=3, marks=b"\0", shard="s")
    bare = line_part("id", "video", [Line(0, 1, "One."), Line(1, 2, "Two.")])
    embedded = with_embeddings(bare.data, np.eye(2, 3, dtype=np.float32))
    embedded = with_visual_embeddings(embedded, np.ones((1, 5), np.float32), [False, True])
    (log,) = discover(sample.parent / "simulated-matches/simulated-01.json").sources
    contents = [
        bare,
        replace(bare, data=embedded, is_inline=True, share=0.5),
        *read_source(log, IngestSettings(), None),
        Sound(1.5, b"\1\2"),
        Spilled("frames", Location.of(tmp_path / "part"), 9, 0.1),
        Failure("why"),
        None,
    ]
    contents = [
        replace(c, line_starts=[1.0], hashes={2: b"h"}) if isinstance(c, Outcome) else c
        for c in contents
    ]
    parts = [Part(Place("id", 1, n), content, {"read": 0.25}) for n, content in enumerate(contents)]
    source = Source("video", "/a.mp4", "a.mp4", size=7, segment=Segment(1, 3), stored_frames=stored)
    assert list(parts_in(to_batch([unread(source)], UNREAD))) == [unread(source)]
    assert [part for batch in to_batches(parts, 200) for part in parts_in(batch)] == parts
    batch = to_batch(parts)
    assert list(parts_in(batch)) == parts
    assert list(parts_in(batch.slice(2))) == parts[2:]
    assert {c.table for c in contents if isinstance(c, Rows)} == {
        "lines",
        "events",
        "windows",
        "matches",
    }
    assert CONTENTS["outcome"].names == [field.name for field in fields(Outcome)]


def test_only_the_stages_that_the_sources_need_are_listed():
    def names(kind, **more):
        return [stage.name for stage in stages_for([Source(kind, "/a", "a", **more)])]

    assert names("events") == ["read"]
    assert names("events", subtitles="/a.srt") == names("video") == ["read", "embed"]
    assert names("video", transcribe=True) == ["read", "transcribe", "embed"]
