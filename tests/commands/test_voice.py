import json
import re

import av
import numpy as np
import pytest
from rapidfuzz import fuzz

import lpc
from lpc.encoders.hub import pin
from lpc.encoders.speech import Transcriber
from lpc.files.location import Location
from lpc.outputs.voice import Voice
from lpc.records import SPEECH_RATE, Sound
from lpc.settings import CommentateSettings
from lpc.sources.discovery import discover
from lpc.sources.subtitles.track import track_lines
from lpc.sources.video.sound import stretches
from tests.footage import ffmpeg, steady, write_srt, write_video
from tests.logs import NAMES, live_client, save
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


def seconds_of(file):
    with av.open(str(file)) as container:
        return container.duration / av.time_base


def sound_of(file):
    with av.open(str(file)) as container:
        resampler = av.AudioResampler("s16", "mono", SPEECH_RATE)
        frames = (f for frame in container.decode(audio=0) for f in resampler.resample(frame))
        return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def words_in(samples):
    lines = Transcriber(pin("openai/whisper-base"), "en")(Sound(0, samples.tobytes()))
    return " ".join(line.text for line in lines).lower()


def test_a_log_that_outlasts_its_video_is_cut_to_it(tmp_path):
    file, comments = voiced(tmp_path, write_video(tmp_path / "play", steady(16)))
    assert len(comments) == 2 and seconds_of(file) == pytest.approx(16, abs=0.2)


def test_a_log_alone_is_audio_with_chapters_and_names_that_can_be_heard(tmp_path):
    kill = {
        "EventName": "ChampionKill",
        "KillerName": "さくらもち",
        "VictimName": NAMES[5],
        "EventTime": 35,
    }
    log = live_client([kill, {"EventName": "GameEnd", "EventTime": 50}])
    log["allPlayers"][0] |= {"summonerName": "さくらもち", "championName": "Jarvan IV"}
    touch(tmp_path, "names.csv", text="name,pronounced\nMaple,Benjamin")
    options = {"names": tmp_path / "names.csv", "talkativeness": 0}
    assert not lpc.commentate(
        save(tmp_path / "log", game=log), tmp_path, voice=True, **options
    ).problems
    heard = words_in(sound_of(tmp_path / "game.voiced.m4a")[34 * SPEECH_RATE : 44 * SPEECH_RATE])
    assert (
        re.search("fourth|4th| iv", heard)
        and "benjamin" in heard
        and not re.search("japanese|roman", heard)
    )
    with av.open(tmp_path / "game.voiced.m4a") as container:
        assert [c["metadata"]["title"] for c in container.chapters()] == [
            "Start",
            "First blood: さくらもち",
        ]


def pitch_of(samples):
    """The commonest fundamental, in hertz."""
    loud = (
        part
        for part in np.split(samples[: len(samples) // 800 * 800] / 1, len(samples) // 800)
        if part.std() > 1500
    )
    return np.median(
        [
            SPEECH_RATE / (45 + np.correlate(p, p, "full")[799 + 45 : 799 + 230].argmax())
            for p in loud
        ]
    )


def test_corrected_subtitles_are_spoken_by_two_voices_and_cut_to_the_video(tmp_path, command):
    longer = "Caster: And that is a much longer line than the one that was here before."
    cues = [
        (1, 2, longer),
        (8, 11, "Analyst: The Owls now lead by 3-1. What a game."),
        (30, 32, "Too late."),
    ]
    video, text = write_video(tmp_path / "play", steady(14)), write_srt(tmp_path / "cast.srt", cues)
    touch(tmp_path, "cast.chapters.txt", text="My stream\n0:00 Start\n0:08 The lead")
    status, out, _ = command("voice", video, text, tmp_path / "final.mp4")
    assert status == 0 and "Spoke 2 lines" in out and "Left out 1 line" in out
    assert pictures(tmp_path / "final.mp4") == pictures(video)
    assert seconds_of(tmp_path / "final.mp4") == pytest.approx(14, abs=0.2)
    first, second = np.split(sound_of(tmp_path / "final.mp4"), [int(7.5 * SPEECH_RATE)])
    assert fuzz.ratio(words_in(first), longer[8:].lower()) > 90
    assert (
        "dash" not in (heard := words_in(second))
        and "what a game" in heard
        and "analyst" not in heard
    )
    assert pitch_of(first) > 1.4 * pitch_of(second)
    with av.open(tmp_path / "final.mp4") as container:
        assert len(container.chapters()) == 2
    assert command("voice", video, text, tmp_path / "final.mp4")[0] == 0  # lpc's file is replaced


@pytest.mark.parametrize("name", ["out.m4a", "out.wav", "folder"])
def test_subtitles_alone_become_audio(tmp_path, name):
    result = lpc.voice(
        None, write_srt(tmp_path / "cast.srt", [(1, 3, "Here we go.")]), tmp_path / name
    )
    loud = np.flatnonzero(np.abs(sound_of(result.file)) > 500) / SPEECH_RATE
    assert 0.95 < loud[0] < loud[-1] < 3.1


def test_no_file_of_the_users_is_written_over(tmp_path, command):
    video, text = (
        write_video(tmp_path / "play", steady(4)),
        write_srt(tmp_path / "a.srt", [(1, 3, "Hi.")]),
    )
    touch(tmp_path, "mine.mp4")
    before = video.read_bytes()
    for arguments in (
        (video, text, video),
        (video, text, tmp_path / "mine.mp4"),
        (video, text),
        (text, video, tmp_path),
    ):
        assert command("voice", *arguments)[0] == 2
    assert video.read_bytes() == before and (tmp_path / "mine.mp4").read_text() == "x"


def test_a_corrected_line_is_heard_again_in_the_same_folder(tmp_path):
    video = write_video(tmp_path / "play", steady(16))
    file, _ = voiced(tmp_path, video)
    text = tmp_path / "out/game.srt"
    text.write_text(text.read_text().replace("the flag", "the lighthouse"))
    assert lpc.voice(video, text, tmp_path / "out").file == file.uri
    assert "lighthouse" in words_in(sound_of(file))
    with pytest.raises(lpc.UsageError, match="was written for"):
        lpc.voice(video, write_srt(tmp_path / "other/game.srt", [(1, 2, "Hi.")]), tmp_path / "out")


def test_a_line_that_cannot_fit_stays_clear_and_delays_the_next(tmp_path):
    long = "This line has far more words than anybody could say in the one second that it has."
    text = write_srt(tmp_path / "cast.srt", [(1, 2, long), (2.2, 4, "And this one follows.")])
    result = lpc.voice(None, text, tmp_path / "cast.wav")
    assert "Shorten what starts at 0:01" in str(result)
    assert fuzz.ratio(words_in(sound_of(result.file)), f"{long} And this one follows.".lower()) > 85
