"""Every form of subtitles gives the same lines, and the real files of each form read rightly."""

import gzip
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.sources.discovery import discover
from lpc.sources.subtitles import read_lines
from tests.captions import clock, each, sbv

CUES = [(1, 3, "Café's on fire!"), (6005, 6007.5, "We need 3 buckets.")]


def ttml(cues, times, root=""):
    body = each(cues, lambda a, b, text: f"<p {times(a, b)}>{text.replace(' ', '<br/>', 1)}</p>")
    return f'<tt xmlns="http://www.w3.org/ns/ttml" {root}><body><div>{body}</div></body></tt>'


def json3(cues):
    events = [{"tStartMs": 0, "id": 1}]
    for a, b, text in cues:
        events += [
            {"tStartMs": a * 1000, "dDurationMs": (b - a) * 1000, "segs": [{"utf8": text}]},
            {"tStartMs": a * 1000 + 500, "aAppend": 1, "segs": [{"utf8": "\n"}]},
        ]
    return json.dumps({"wireMagic": "pb3", "events": events})


FORMS = {
    "a.sbv": sbv,
    "a.json3": json3,
    "srv1.xml": lambda cues: (
        '<?xml version="1.0"?><transcript>'
        + each(cues, lambda a, b, t: f'<text start="{a}" dur="{b - a}">{t}</text>').replace(
            "'", "&amp;#39;"
        )
        + "</transcript>"
    ),
    "srv3.xml": lambda cues: (
        '<timedtext format="3"><body>'
        + each(cues, lambda a, b, t: f'<p t="{a * 1000}" d="{(b - a) * 1000}"><s>{t}</s></p>')
        + "</body></timedtext>"
    ),
    "a.ttml": lambda cues: ttml(cues, lambda a, b: f'begin="{clock(a)}" dur="{b - a}s"'),
    "a.dfxp": lambda cues: ttml(
        cues, lambda a, b: f'begin="{a * 100}t" end="{b * 50}f"', 'tickRate="100" frameRate="50"'
    ),
    "api.txt": lambda cues: json.dumps(
        {"snippets": [{"text": t, "start": a, "duration": b - a} for a, b, t in cues]}
    ),
    "list.json": lambda cues: json.dumps(
        [{"text": t, "start": a, "duration": b - a} for a, b, t in cues]
    ),
    "whisper.json": lambda cues: json.dumps(
        {"text": "x" * 9000, "segments": [{"start": a, "end": b, "text": t} for a, b, t in cues]}
    ),
    "a.ass": lambda cues: (
        "[Script Info]\nScriptType: v4.00+\n[Events]\n"
        "Comment: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,a note\n"
        + each(
            cues,
            lambda a, b, t: (
                f"Dialogue: 0,{clock(a, 2)},{clock(b, 2)},Default,,0,0,0,,{{\\i1}}{t}\n"
            ),
        )
    ),
    "a.lrc": lambda cues: (
        "[ti:Part 1]\n" + each(cues, lambda a, _, text: f"[{a // 60:02.0f}:{a % 60:05.2f}]{text}\n")
    ),
    "panel.txt": lambda cues: "Part 1\n" + each(cues, lambda a, _, t: f"{clock(a)[:-4]} {t}\n"),
}
STARTS_ONLY = {"a.lrc", "panel.txt"}
SAVED = {
    "plain": lambda name, text: (name, text.encode()),
    "windows": lambda name, text: (name.upper(), text.replace("\n", "\r\n").encode("utf-8-sig")),
    "utf-16": lambda name, text: (name, text.encode("utf-16")),
    "gzip": lambda name, text: (f"{name}.gz", gzip.compress(text.encode())),
}


def read(path, content):
    path.write_bytes(content)
    return read_lines(Location.of(path))


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_found_and_read_however_it_was_saved(tmp_path, form, saved):
    name, content = saved(form, FORMS[form](CUES))
    lines = read(tmp_path / name, content)
    assert [(a, text) for a, _, text in lines] == [(a, text) for a, _, text in CUES]
    assert form in STARTS_ONLY or lines == CUES
    (tmp_path / f"{form.partition('.')[0]}.mp4").write_text("x")
    if form == "panel.txt":  # with so long a gap, it would be a list of chapters
        (tmp_path / name).write_bytes(saved(form, FORMS[form]([CUES[0], (9, 9, "More.")]))[1])
    (source,) = discover(tmp_path).sources
    assert (source.kind, source.subtitles) == ("video", str(tmp_path / name))


words = st.sampled_from(["go", "go", "creeper", "run!", "12", "well,", "Diamonds.", "é"])
timed = st.lists(
    st.tuples(st.integers(1, 9), st.integers(1, 9), st.lists(words, min_size=1)), min_size=2
)


@given(timed, st.sampled_from(list(FORMS)))
def test_no_word_is_lost_or_doubled(tmp_path_factory, steps, form):
    cues, start = [], 0
    for gap, length, said in steps:
        cues.append((start := start + gap, start + length, " ".join(said)))
    lines = read(tmp_path_factory.getbasetemp() / form, FORMS[form](cues).encode())
    assert " ".join(line.text for line in lines) == " ".join(text for _, _, text in cues)
    assert all(a.start < a.end <= b.start for a, b in pairwise(lines))


@pytest.mark.parametrize("form", FORMS)
@given(
    junk=st.binary(max_size=6) | st.text('019:.,-"<>[]{}/e\n', max_size=6).map(str.encode),
    data=st.data(),
)
def test_any_bytes_give_lines_or_a_clear_error(tmp_path_factory, form, junk, data):
    clean = FORMS[form](CUES).replace("x" * 9000, "x").encode()
    place, cut = data.draw(st.integers(0, len(clean))), data.draw(st.integers(0, 12))
    try:
        lines = read(
            tmp_path_factory.getbasetemp() / form, clean[:place] + junk + clean[place + cut :]
        )
    except SourceError as error:
        assert str(error).startswith(form)
    else:
        assert all(line.text and 0 <= line.start < line.end for line in lines)
        assert all(a.end <= b.start for a, b in pairwise(lines))


def test_word_times_count_from_their_paragraph(tmp_path):
    srv3 = '<timedtext><p t="5000" d="9000"><s>go</s><s t="200"> on</s><s t="6000"> now</s></p>'
    lines = read(tmp_path / "a.xml", f"{srv3}</timedtext>".encode())
    assert [(line.start, line.text) for line in lines] == [(5, "go on"), (11, "now")]


def test_an_lrc_row_with_two_times_and_an_offset(tmp_path):
    lines = read(tmp_path / "a.lrc", b"[offset:+500]\n[00:02.00][00:30.00]Again.\n[00:10.00]Once.")
    assert [(a, text) for a, _, text in lines] == [
        (1.5, "Again."),
        (9.5, "Once."),
        (29.5, "Again."),
    ]


INVALID = {
    "empty.vtt": "empty",
    "invalid_format.sbv": "no timed text",
    "invalid_format1.srt": "no timed text",
    "invalid_format2.srt": "no timed text",
    "invalid_format3.srt": "no timed text",
    "invalid_format4.srt": "no text",
    "invalid_timeframe.sbv": "line 7: cannot read the times",
    "invalid_timeframe.vtt": "line 6: cannot read the times",
    "missing_timeframe.sbv": "line 4: .* has no times",
    "missing_timeframe.srt": "line 5: .* has no times",
    "missing_timeframe.vtt": "line 6: .* has no times",
}
FIRST_LINES = {
    "dfxp.dfxp": (137.4, "Senator, we're making our final approach into Coruscant."),
    "ttml_with_fps_and_multiplier_given.ttml": (15.015, "First line."),
    "ttml_example_apple.ttml": (19.764, "When you were here"),
    "youtube_dl.vtt": (286.07, "yeah what this will happen is I'm telling"),
    "srv1.xml": (0.93, "Let's imagine that instead of having two charges"),
    "srv3-a.xml": (0.53, "dysregulated map case signaling has been implicated"),
    "captions.sbv": (0.08, "What's up everyone?"),
    "gloria.json": (1.4, "Hello."),
}


def plain_words(text):
    return re.findall(r"[^\W_]+", re.sub(r"\[[^\]]*\]|\([^)]*\)", " ", text))


def words_by_a_plain_reading(file):
    """For the forms in which the text can be had without regard to time."""
    text = Location.of(file).read_text()
    if file.suffix == ".lrc":
        return plain_words(text)
    if file.suffix == ".json3":
        events = json.loads(text)["events"]
        return plain_words(" ".join(s["utf8"] for event in events for s in event.get("segs", [])))
    if text.startswith("{"):
        entries = json.loads(text).get("snippets") or json.loads(text)["segments"]
        return plain_words(" ".join(entry["text"] for entry in entries))
    if file.suffix in (".txt", ".sbv"):
        return plain_words(re.sub(r"(?m)^[\d:.,]*:[\d:.,]+", "", text.removeprefix("Transcript")))
    return None


def test_every_real_file_reads_rightly_or_fails_with_its_cause(real_data):
    files = sorted(file for file in (real_data / "subtitles").rglob("*") if file.is_file())
    assert len(files) == 191
    for file in files:
        if file.name in INVALID:
            with pytest.raises(SourceError, match=f"{file.name}: .*{INVALID[file.name]}"):
                read_lines(Location.of(file))
            continue
        lines = read_lines(Location.of(file))
        spoken = " ".join(line.text for line in lines)
        assert lines or file.name == "no_captions.vtt"
        assert all(a.start < a.end <= b.start for a, b in pairwise(lines)), file
        assert not re.search(r"&\w+;|&#|</?\w+>|-->|\[music\]", spoken, re.I), file
        if file.name in FIRST_LINES:
            start, opening = FIRST_LINES[file.name]
            assert lines[0].start == start and lines[0].text.startswith(opening)
        if expected := words_by_a_plain_reading(file):
            assert plain_words(spoken) == expected, file
