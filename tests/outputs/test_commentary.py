import json

import pytest

from lpc.commands.commentate import Commentated
from lpc.errors import UsageError
from lpc.files.location import Location
from lpc.outputs.commentary import output_stems, to_json_lines, to_srt, to_vtt, write_commentary
from lpc.outputs.summary import Problem
from lpc.records import Comment, Source
from lpc.storage.receipts import Subject


def test_the_three_forms():
    comments = [Comment(3599.9996, 3661.5, "a <b>\n& --> c", [{"time": 1}])]
    assert to_srt(comments) == "1\n01:00:00,000 --> 01:01:01,500\na <\u200bb> & --\u200b> c\n\n"
    assert to_vtt(comments).endswith("01:01:01.500\na &lt;b&gt; &amp; --&gt; c\n\n")
    assert list(json.loads(to_json_lines(comments))) == ["start", "end", "text", "evidence", "by"]


def test_sources_with_one_stem_get_different_files():
    names = ["x/solo.mp4", "x/ep.mp4", "y/EP.mp4", "twin.mp4", "twin.mkv"]
    stems = output_stems([Source("video", f"/{name}", name) for name in names])
    assert list(stems.values()) == ["solo", "x/ep", "y/EP", "twin.mp4", "twin.mkv"]


def test_only_lpcs_own_unedited_files_are_replaced(tmp_path):
    folder = Location.of(tmp_path)
    for text in ("first", "second"):
        write_commentary(folder, "a", [Comment(0, 1, text)], Subject("one/a.mp4", "one"))
    assert "second" in (tmp_path / "a.srt").read_text()
    with pytest.raises(UsageError, match="written for one/a"):
        write_commentary(folder, "a", [], Subject("two/a.mp4", "two"))
    for stem in ("a", "theirs"):
        (tmp_path / f"{stem}.srt").write_text("an evening's work")
        with pytest.raises(UsageError, match="not lpc's own"):
            write_commentary(folder, stem, [], Subject("one/a.mp4", "one"))
        assert (tmp_path / f"{stem}.srt").read_text() == "an evening's work"


def test_a_file_name_cannot_steer_the_terminal():
    assert "\x1b" not in str(Commentated("out", {}, [Problem("\x1b[2J.mp4", "bad")]))


def test_sources_that_got_no_line_are_named():
    _, advice, *named = Commentated("out", {"dark": 0, "lit": 3}, []).rows()
    assert "1 source." in advice and "--talkativeness" in advice and named == ["  dark"]
    assert len(list(Commentated("out", {"lit": 3}, []).rows())) == 1
