"""What the common Whisper tools write is found beside a video, and gives the same lines."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.sources.discovery import discover
from lpc.sources.subtitles import parse_lines, read_lines
from tests.captions import clock, each, said, segments, srt, vtt
from tests.support import touch

CUES = [(1, 3, "Well, the café is shut."), (65, 67.5, 'It says "back soon".')]
MS = [(int(a * 1000), int(b * 1000), text) for a, b, text in CUES]
QUOTED = [(a, b, text.replace('"', '""')) for a, b, text in MS]
NAN = float("nan")


def entries(**more):
    return [{**more, "start": a, "end": b, "text": f" {text}"} for a, b, text in CUES]


def words(key="word"):
    return [
        {key: word, "start": a + n * (b - a) / len(row), "end": a + (n + 1) * (b - a) / len(row)}
        for a, b, text in CUES
        for row in [text.split()]
        for n, word in enumerate(row)
    ]


def console(template):
    rows = each(CUES, lambda a, b, text: template(a, b, text) + "\n")
    return f"Detected language: English\n{rows}\nwhisper_print_timings: total time = 812.5 ms\n"


OUTPUTS = {
    "whisper.tsv": "start\tend\ttext\n" + each(MS, "{}\t{}\t{}\n".format),
    "whisper.json": json.dumps({"text": "", "segments": entries(id=0, avg_logprob=NAN)}),
    "whisper.txt": console(lambda a, b, t: f"[{clock(a)[2:]} --> {clock(b)[2:]}]  {t}"),
    "cpp.json": json.dumps(
        {
            "systeminfo": "NEON = 1",
            "model": {"type": "tiny"},
            "transcription": [{"offsets": {"from": a, "to": b}, "text": t} for a, b, t in MS],
        },
        indent="\t",
    ),
    "cpp.csv": "start,end,text\n" + each(QUOTED, '{},{}," {}"\n'.format),
    "cpp-speakers.csv": "start,end,speaker,text\n" + each(QUOTED, '{},{},0," {}"\n'.format),
    "cpp-early.csv": each(MS, lambda a, b, t: f"{a}, {b}, {json.dumps(t, ensure_ascii=False)}\n"),
    "cpp.lrc": "[by:whisper.cpp]\n"
    + each(CUES, lambda a, _, text: f"[{clock(a, 2)[2:]}] {text}\n"),
    "cpp.txt": console(lambda a, b, t: f"[0{clock(a)} --> 0{clock(b)}]   \x1b[38;5;71m{t}\x1b[0m"),
    "whisperx.json": json.dumps({"segments": entries(speaker="SPEAKER_00"), "word_segments": []}),
    "whisperx.aud": each(CUES, "{:.3f}\t{:.3f}\t[[SPEAKER_00]]{}\n".format),
    "whisperx.txt": console("Transcript: [{:.3f} --> {:.3f}]  {}".format),
    "faster.txt": console("[{:.2f}s -> {:.2f}s] {}".format),
    "faster.json": json.dumps(entries(id=1, seek=0, tokens=[7, 8], words=None)),
    "faster.jsonl": "".join(json.dumps(entry) + "\n" for entry in entries(id=1)),
    "transformers.json": json.dumps(
        {"text": "x" * 9000, "chunks": [{"timestamp": [a, b], "text": t} for a, b, t in CUES]}
    ),
    "insanely-fast.json": json.dumps(
        {"speakers": [], "chunks": [{"timestamp": [a, b], "text": t} for a, b, t in CUES]}
    ),
    "api.json": json.dumps(
        {"task": "transcribe", "duration": 70.0, "text": "x" * 9000, "segments": entries()}
    ),
    "api-words.json": json.dumps(
        {
            "text": " ".join(text for _, _, text in CUES),
            "words": [word | {"word": word["word"].strip(",.")} for word in words()],
        }
    ),
    "vibe.json": json.dumps([{"start": a // 10, "stop": b // 10, "text": t} for a, b, t in MS]),
    "saved-again.tsv": "start\tend\ttext\n" + each(QUOTED, '{:.1f}\t{:.1f}\t"{}"\n'.format),
    "text-first.tsv": "text\tstart\tend\n" + each(QUOTED, '"{2}"\t{0}\t{1}\n'.format),
    "hosted.json": json.dumps({"status": "succeeded", "output": {"segments": entries()}}),
    "milliseconds.json": json.dumps([{"start": a, "end": b, "text": t} for a, b, t in MS]),
    "clocks.json": json.dumps(
        [{"start": clock(a), "end": clock(b), "text": t} for a, b, t in CUES]
    ),
    "ranges.json": json.dumps(
        [{"text": t, "timestamp": f"{clock(a)}-{clock(b)}"} for a, b, t in CUES]
    ),
    "times.json": json.dumps([{"start_time": a, "end_time": b, "text": t} for a, b, t in CUES]),
    "arrows.txt": each(CUES, lambda a, b, text: f"{clock(a)} --> {clock(b)}  {text}\n"),
    "dashes.txt": each(CUES, "[{:.2f} - {:.2f}] {}\n".format),
    "words.json": json.dumps(words()),
    "stable-ts.tsv": each(MS, "{}\t{}\t{}\n\n".format),
    "timestamped.csv": each(QUOTED, lambda a, b, t: f'"{t}",{a / 1000},{b / 1000}\n'),
    "pandas.csv": ",start,end,text\n"
    + each(QUOTED, lambda a, b, t: f'0,{a / 1000},{b / 1000},"{t}"\n'),
    "sheet.csv": "Start time;End time;Text\n"
    + each(QUOTED, lambda a, b, t: f'{clock(a / 1000)};{clock(b / 1000)};"{t}"\n'),
}
WITHOUT_ENDS = {"cpp.lrc", "api-words.json"}


def found(path):
    return [(s.kind, s.subtitles and Path(s.subtitles).name) for s in discover(path).sources]


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
@pytest.mark.parametrize("name", OUTPUTS)
def test_each_output_is_found_and_read(tmp_path, name, newline, encoding):
    file = tmp_path / name
    file.write_text(OUTPUTS[name], encoding, newline=newline)
    lines = read_lines(Location.of(file))
    assert [(a, text) for a, _, text in lines] == [(a, text) for a, _, text in CUES]
    assert name in WITHOUT_ENDS or lines == CUES
    assert found(tmp_path) == [("subtitles", name)]
    touch(tmp_path, f"{file.stem}.mp4")
    assert found(tmp_path) == found(tmp_path / f"{file.stem}.mp4") == [("video", name)]


@pytest.mark.parametrize("has_video", [True, False])
@pytest.mark.parametrize(
    "stem", ["run", "run.mp4", "run.wav", "run.en", "run (transcribed on 02-May-2024)"]
)
def test_the_outputs_of_one_run_are_one_source(tmp_path, stem, has_video):
    outputs = {
        **{suffix: OUTPUTS[f"cpp{suffix}"] for suffix in (".json", ".csv", ".lrc")},
        ".srt": srt(CUES),
        ".vtt": vtt(CUES),
        ".tsv": OUTPUTS["whisper.tsv"],
        ".words.srt": srt(CUES),
        ".words.json": segments(CUES),
        ".txt": "Well, it is shut.",
    }
    for suffix, text in outputs.items():
        (tmp_path / f"{stem}{suffix}").write_text(text)
    touch(tmp_path, *["run.mp4"] * has_video, "run.wav")
    assert found(tmp_path) == [("video" if has_video else "subtitles", f"{stem}.vtt")]


@pytest.mark.parametrize(
    "table",
    [
        "video,start,end,text\nrun.mp4,1,2,hello\n",
        "file_name,start,end,text\nclip.wav,1,2,hello\n",
        "frame,x,y\n1,2,3\n",
        "1\t2\t3\n4\t5\t6\n",
        "9\t2\tgold\n4\t5\tiron\n",
        "gold,1.5,5.0\niron,2.5,7.0\n",
        "1\t5\tgold\n2\t7\tiron\n",
        "0:01\tkill\tMira\n0:05\tdeath\tTom\n",
    ],
)
def test_other_tables_are_not_subtitles(tmp_path, table):
    touch(tmp_path, "run.mp4")
    touch(tmp_path, "run.csv", text=table)
    assert found(tmp_path) == [("video", None)]


def test_a_manifest_in_json_lines_is_not_subtitles(tmp_path):
    touch(tmp_path, "run.mp4")
    row = json.dumps({"video": "run.mp4", "start": 1, "end": 2, "text": "Go."})
    touch(tmp_path, "run.jsonl", text=f"{row}\n{row}\n")
    assert found(tmp_path) == found(tmp_path / "run.jsonl") == [("video", None)]


def test_a_chunk_without_an_end():
    chunks = [{"timestamp": [1.0, 3.0], "text": " Go."}, {"timestamp": [5.0, None], "text": " No."}]
    lines = parse_lines(json.dumps({"chunks": chunks}))
    assert [(a, text) for a, _, text in lines] == [(1, "Go."), (5, "No.")]


def test_chunks_whose_clock_restarts():
    spans = [(0, 14, "One."), (14, 28, "Two."), (28, 0, ""), (0, 25, "Three."), (0.5, 4, "Four.")]
    chunks = [{"timestamp": [a, b], "text": text} for a, b, text in spans]
    lines = parse_lines(json.dumps({"chunks": chunks}))
    assert lines == [(0, 14, "One."), (14, 28, "Two."), (28, 53, "Three."), (53.5, 57, "Four.")]


def test_a_segment_that_ends_just_before_it_starts():
    assert said(segments([(3.0, 2.98, "Go."), (5.0, 6.0, "No.")])) == ["Go.", "No."]


def test_one_long_segment_does_not_make_whole_seconds_milliseconds():
    cues = [(1, 3, "Go."), (5, 7, "No."), (10, 100, "Wait.")]
    assert parse_lines(segments(cues)) == cues


@pytest.mark.parametrize("untimed", [{}, {"start": None}, {"start": NAN}])
def test_words_that_could_not_be_timed(untimed):
    timed = [{"word": "Take", "start": 1}, {"word": "20."} | untimed, {"word": "Run.", "start": 8}]
    segment = {"start": 1, "end": 9, "text": "Take 20. Run.", "words": timed}
    lines = parse_lines(json.dumps({"segments": [segment]}))
    assert [(a, text) for a, _, text in lines] == [(1, "Take 20."), (8, "Run.")]


def test_tokens_are_joined_into_words():
    tokens = [(1, 1.2, " The"), (1.2, 1.4, " cre"), (1.4, 1.6, "eper"), (1.6, 2, " left")]
    assert said(srt([*tokens, (2, 2.1, ".")])) == ["The creeper left."]


def test_whole_numbers_may_be_seconds():
    assert parse_lines("start,end,text\n1,3,Go.\n500,504,No.\n") == [
        (1, 3, "Go."),
        (500, 504, "No."),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start\tend\ttext\n1000\tsoon\tGo.\n", "line 2: 'soon' is not a time"),
        ('start,end,text\n1000,2000,"Go.\n', "line 2: unexpected end"),
        ("[00:01.000 --> 00:02.000] Go.\n[00:03.000 --> soon] No.\n", "line 2: cannot read"),
        ('{"text": "Go."}', "no timed text"),
        ('{"chunks": [{"timestamp": [1, 2]}]}', "lacks its text or its time"),
        ('{"segments": [{"start": NaN, "end": 2, "text": "Go."}]}', "lacks its text or its time"),
    ],
)
def test_a_bad_output_is_refused_with_its_cause(text, cause):
    with pytest.raises(SourceError, match=cause):
        parse_lines(text)


@given(st.sampled_from(list(OUTPUTS)), st.text('019:.,-"<>[]{}\t\ne', max_size=6), st.data())
def test_any_damage_gives_lines_or_a_clear_error(name, junk, data):
    clean = OUTPUTS[name].replace("x" * 9000, "x")
    place, cut = data.draw(st.integers(0, len(clean))), data.draw(st.integers(0, 12))
    try:
        lines = parse_lines(clean[:place] + junk + clean[place + cut :])
    except SourceError:
        return
    assert all(line.text and 0 <= line.start < line.end for line in lines)
