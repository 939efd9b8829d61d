"""Subtitles as a script for `lpc voice`: each cue's words, at its time and in its voice."""

from lpc.files.location import Location
from lpc.sources.subtitles import read_lines
from lpc.sources.subtitles.script import read_script
from tests.footage import write_srt


def test_each_cue_keeps_its_time_its_words_and_its_speaker(tmp_path):
    cues = [
        (0, 5, "Analyst: That is a <i>big</i> lead,"),
        (5, 10, "caster: first blood"),
        (10, 12, "G2: two towers. MVP: [TSM] Ada. [applause]"),
        (12, 13, "[MUSIC]"),
    ]
    script = read_script(Location.of(write_srt(tmp_path / "cast.srt", cues)))
    assert [(line.start, line.end, line.text, line.speaker) for line in script] == [
        (0, 5, "That is a big lead,", "Analyst"),
        (5, 10, "first blood", None),
        (10, 12, "G2: two towers. MVP: [TSM] Ada.", None),
    ]


def test_automatic_captions_are_spoken_once(real_data):
    for file in (real_data / "subtitles/youtube").glob("*.vtt"):
        spoken, heard = (
            sum(len(line.text.split()) for line in read(Location.of(file)))
            for read in (read_script, read_lines)
        )
        assert heard <= spoken <= 1.1 * heard
