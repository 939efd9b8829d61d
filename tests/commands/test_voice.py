import json

import av
import numpy as np
import pytest
from rapidfuzz import fuzz

import lpc
from lpc.encoders.hub import pin
from lpc.encoders.speech import Transcriber
from lpc.files.location import Location
from lpc.outputs.voice import Voice
from lpc.records import SPEECH_RATE
from lpc.settings import CommentateSettings
from lpc.sources.discovery import discover
from lpc.sources.subtitles.track import track_lines
from lpc.sources.video.sound import stretches
from tests.footage import ffmpeg, steady, write_video
from tests.support import touch

pytestmark = pytest.mark.slow  # they load a Piper voice

HUM = 110  # the game's sound, in hertz
EVENTS = [
    {"time": 2, "type": "capture", "actor": "Alice", "verb": "captures", "subject": "the flag"},
    {"time": 10, "type": "find", "actor": "Robert", "verb": "finds", "subject": "a golden sword"},
    {"time": 19, "type": "open", "actor": "Alice", "verb": "opens", "subject": "the castle gate"},
]


def voiced(folder, video, **settings):
    touch(folder, "game.jsonl", text="\n".join(map(json.dumps, EVENTS)))
    touch(folder, "manifest.csv", text=f"events,video,offset\ngame.jsonl,{video.name},1")
    before = video.read_bytes()
    assert not lpc.commentate(folder, folder / "out", voice=True, **settings).problems
    assert video.read_bytes() == before and len(discover(folder).sources) >= 2
    assert not [source for source in discover(folder).sources if "voiced" in source.name]
    comments = list(map(json.loads, (folder / "out/game.jsonl").read_text().splitlines()))
    (file,) = folder.glob("out/game.voiced.*")
    return Location.of(file), comments


def pictures(path):
    with av.open(str(path)) as container:
        return [
            (round(p.pts * p.time_base, 2), bytes(p)) for p in container.demux(video=0) if p.size
        ]


def test_the_lines_are_heard_at_their_times_over_a_lowered_game(sample, tmp_path):
    video = tmp_path / "play.mp4"
    hum = "-f", "lavfi", "-i", f"sine={HUM}"
    ffmpeg("-i", sample / "walk-01.mp4", *hum, "-t", 26, "-c:v", "copy", video)
    file, comments = voiced(tmp_path, video)
    assert pictures(file) == pictures(video) and len(comments) == 3
    (sound,) = stretches(file, 1)
    heard = Transcriber(pin("openai/whisper-base"), "en")(sound)
    for comment in comments:
        during = [line for line in heard if comment["start"] - 0.5 <= line.start < comment["end"]]
        assert during[0].start == pytest.approx(comment["start"], abs=0.5)
        assert fuzz.ratio(" ".join(line.text for line in during), comment["text"]) > 80
    *_, track = track_lines(file, "en")
    assert [line.start for line in track if line.start in [c["start"] for c in comments]] == [
        comment["start"] for comment in comments
    ]

    def hum_at(start):
        samples = np.frombuffer(sound.samples, np.int16)[int(start * SPEECH_RATE) :][:SPEECH_RATE]
        return abs(np.fft.rfft(samples)[HUM])

    assert hum_at(comments[0]["start"]) < 0.4 * hum_at(1) and hum_at(8) > 0.9 * hum_at(1)


def test_a_silent_video_and_lines_that_must_be_hurried(tmp_path):
    file, comments = voiced(
        tmp_path, write_video(tmp_path / "play", steady(24), "vp9"), words_per_minute=260
    )
    (sound,) = stretches(file, 1)
    loud = np.flatnonzero(np.abs(np.frombuffer(sound.samples, np.int16)) > 500) / SPEECH_RATE
    within = [(c["start"] - 0.05 < loud) & (loud < c["end"] + 0.05) for c in comments]
    assert all(mask.any() for mask in within) and np.any(within, 0).all()


def test_a_rerun_sounds_the_same():
    name = CommentateSettings().voice_model
    np.testing.assert_array_equal(*(Voice(name).say("Alice scores.", 3) for _ in range(2)))
