from dataclasses import fields, replace

import numpy as np

from lpc.files.location import Location
from lpc.ingestion.columns import CONTENTS, UNREAD, parts_in, to_batch, to_batches
from lpc.ingestion.parts import Failure, Outcome, Part, Place, Rows, Spilled, unread
from lpc.ingestion.stages import gains_from_gpu, stages_for
from lpc.ingestion.stages.embed import EmbedRows
from lpc.ingestion.stages.read import line_part, read_source
from lpc.records import Line, Segment, Sound, Source, SourceRow
from lpc.settings import IngestSettings
from lpc.sources.discovery import discover
from lpc.storage.dataset import Dataset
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
    dataset = Dataset(Location("/dataset"), {}, {"image": {"name": "resnet", "revision": "1"}})

    def names(kind, on_gpu=False, **more):
        sources = [Source(kind, "/a", "a", **more)]
        return [stage.name for stage in stages_for(sources, dataset, on_gpu)]

    assert names("video", on_gpu=True) == ["read", "resize", "embed", "write"]
    assert not gains_from_gpu([Source("events", "/a", "a", "/a.srt")], dataset)
    assert names("events") == ["read"]
    assert names("events", subtitles="/a.srt") == names("video") == ["read", "embed"]
    assert names("video", transcribe=True) == ["read", "transcribe", "embed"]


def test_a_gpus_batch_spans_sources_and_a_bad_part_fails_alone():
    def embedder(table, data, kind):
        batches.append(texts := data["text"].to_pylist())
        if "bad" in texts:
            raise ValueError("no")
        return with_embeddings(data, np.array([[len(text)] for text in texts], np.float32))

    def embedded(*texts):
        parts = [Part(Place(t, 0, 0), line_part(t, "video", [Line(0, 1, t)])) for t in texts]
        return {part.place.source_id: part.content for part in stage.together(parts)}

    stage, batches = EmbedRows(Dataset(None, {"precision": "auto"}, {}), None, 1), []
    stage.embedder = embedder
    rows = embedded("a", "bb")
    assert batches == [["a", "bb"]] and rows["bb"].data["embedding"].to_pylist() == [[2]]
    rows = embedded("a", "bad")
    assert isinstance(rows["a"], Rows) and rows["bad"] == Failure("cannot embed its lines: no")
