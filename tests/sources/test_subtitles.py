import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.outputs.commentary import to_srt, to_vtt
from lpc.records import Comment, Line
from lpc.sources.subtitles import parse_lines, read_lines
from lpc.sources.subtitles.lines import MAX_SENTENCE_WORDS, line_at

SRT = """1
00:00:01,000 --> 00:00:03,000
Café's on fire!

2
00:00:05,000 --> 00:00:07,500
We need 3
buckets of water.
"""
EXPECTED = [Line(1, 3, "Café's on fire!"), Line(5, 7.5, "We need 3 buckets of water.")]
CLEAR_ERRORS = (
    r"line \d+: (cannot read the times in .+|the cue ends before it starts: .+|.+ has no times)"
    r"|a time is past the limit of \d+ hours"
    r"|it is not valid (JSON|XML), or is cut off .+"
)

words = st.sampled_from(["go", "go", "creeper", "run!", "12", "well,", "Diamonds.", "é"])
rows = st.lists(st.lists(words, min_size=1, max_size=6), min_size=1, max_size=15)


def spoken(lines):
    return " ".join(line.text for line in lines).split()


def rolling(rows):
    """YouTube's automatic captions, one row every two seconds."""

    def clock(seconds):
        return f"00:00:{seconds:06.3f}"

    text, above = "WEBVTT\nKind: captions\n", " "
    for index, row in enumerate(rows):
        start = 2 * index
        tags = "".join(f"<{clock(start + 0.3 * n)}><c> {w}</c>" for n, w in enumerate(row[1:], 1))
        text += f"\n{clock(start)} --> {clock(start + 1.99)} align:start\n{above}\n{row[0]}{tags}\n"
        above = " ".join(row)
        text += f"\n{clock(start + 1.99)} --> {clock(start + 2)} align:start\n{above}\n \n"
    return text


@pytest.mark.parametrize(
    "data",
    [
        SRT.encode(),
        SRT.encode("utf-8-sig"),
        SRT.encode("utf-16"),
        SRT.replace("é", "e\u0301").replace("fire", "\x1b[31mfire\x1b[0m").encode(),
        SRT.replace("\n", "\r\n").encode(),
        SRT.replace("\n", "\r").encode(),
        SRT.replace("\n", " \n").encode(),
        SRT.replace("\n\n", "\n").encode(),
        SRT.replace("\n\n", "\n\n\n\n").encode(),
        SRT.replace("\n", "\n\n").encode(),
        ("My first episode\n\n" + SRT.replace(",", ".")).encode(),
        SRT.replace("on fire!", "<i>on</i> {\\b1}fire! [Music]").encode(),
        (
            "WEBVTT\n\nNOTE hello\n\n" + SRT.replace(",", ".").replace("\n2\n", "\nNOTE x\n\nb\n")
        ).encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "a.srt").write_bytes(data)
    assert read_lines(Location.of(tmp_path / "a.srt")) == EXPECTED


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "a.srt: the file is empty"),
        (b"hello", "no timed text"),
        (SRT.encode("cp1252"), "line 3 is not UTF-8"),
        (SRT.replace("00:00:07,500", "soon").encode(), "line 6: cannot read the times"),
        (SRT.replace("00:00:07,500", "00:00:01,000").encode(), "line 6: the cue ends before"),
        (SRT.replace("00:00:05,000 --> 00:00:07,500\n", "").encode(), "line 5: cue 2 has no times"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, data, cause):
    (tmp_path / "a.srt").write_bytes(data)
    with pytest.raises(SourceError, match=cause):
        read_lines(Location.of(tmp_path / "a.srt"))


@given(rows)
def test_rolling_captions_give_each_word_once(rows):
    expected = [word for row in rows for word in row]
    assert spoken(parse_lines(rolling(rows))) == expected
    as_srt = re.sub(r"<[^>]*>| align:start|WEBVTT\nKind: captions\n", "", rolling(rows))
    blocks = enumerate(as_srt.strip("\n").split("\n\n"), 1)
    assert spoken(parse_lines("".join(f"{n}\n{block}\n\n" for n, block in blocks))) == expected


@given(rows, st.randoms(use_true_random=False), st.sampled_from([to_srt, to_vtt]))
def test_lines_keep_every_word_and_never_overlap(rows, random, write):
    cues, start = [], 0.0
    for row in rows:
        cues.append(Comment(start, start + random.uniform(0.2, 5), " ".join(row)))
        start += random.uniform(0.2, 4)
    lines = parse_lines(write(cues))
    assert spoken(lines) == [word for row in rows for word in row]
    assert all(line.start < line.end for line in lines)
    assert all(before.end <= after.start for before, after in pairwise(lines))
    assert all(len(line.text.split()) <= MAX_SENTENCE_WORDS for line in lines)


@given(st.text(alphabet="0123:.,-> \nWEBVT<c/&;[]a", max_size=40), st.integers(0, len(SRT)))
def test_any_text_gives_lines_or_a_clear_error(junk, place):
    try:
        lines = parse_lines(SRT[:place] + junk + SRT[place:])
    except SourceError as error:
        assert re.fullmatch(CLEAR_ERRORS, str(error))
    else:
        assert all(line.text and line.start < line.end for line in lines)


def test_bare_words_are_cut_at_pauses_and_joined_across_cues():
    cues = [Comment(0, 1, "so we go"), Comment(1, 2, "down here"), Comment(4, 5, "oh no")]
    assert parse_lines(to_srt(cues)) == [Line(0, 2, "so we go down here"), Line(4, 5, "oh no")]


def test_sounds_and_speaker_marks_are_not_commentary():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    text += "&gt;&gt; it&amp;#39;s [&nbsp;__&nbsp;] 2 &lt; 3 (laughs)"
    assert spoken(parse_lines(text)) == ["it's", "2", "<", "3"]


def test_the_first_papers_transcript():
    lines = parse_lines("Transcript\n00:03\nhello there\n00:30\n3:30 is when we\n00:31\nstart\n")
    assert [(line.start, line.text) for line in lines] == [
        (3, "hello there"),
        (30, "3:30 is when we start"),
    ]
    assert [line_at(lines, time) for time in (0, 3, 15, 31)] == [None, 0, None, 1]


def test_real_rolling_captions(real_data):
    path = real_data / "subtitles/youtube/rolling.en.vtt"
    # In this file, new words are on the second row of each cue that outlasts a flash.
    blocks = [block.split("\n") for block in path.read_text().split("\n\n") if "-->" in block]
    expected = re.sub(r"<[^>]*>|\[.*?\]", "", " ".join(block[2] for block in blocks)).split()
    assert spoken(read_lines(Location.of(path))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "WEBVTT\n\n00:01.000 --> 00:03.000\n[crowd<00:01.200> cheering] hello",
        "1\n00:00:01,000 --> 00:00:03,000\nhello\n\n2\n",
        "0:01\n1 second\nhello",
        "0:01 - 0:05 hello",
    ],
)
def test_what_is_not_speech_is_left_out(text):
    assert spoken(parse_lines(text)) == ["hello"]
