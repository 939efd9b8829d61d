"""Videos whose words are inside them, and copies of one another."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from rapidfuzz import fuzz

import lpc
from lpc.files.location import Location
from lpc.settings import SamplingSettings
from lpc.sources.video import sample_frames
from lpc.sources.video.container import open_video
from tests.commands.test_reprocessing import make_undecodable
from tests.footage import ffmpeg, write_srt
from tests.logs import details, kill, save, timeline
from tests.support import table, touch

SPOKEN = {
    3: "We need to find some water before the night comes.",
    19: "There is a big tree on the other side of the hill.",
    36: "I think we should build our house right here.",
}


def by_name(dataset, name):
    names = {row["source_id"]: row["name"] for row in table(dataset, "sources")}
    rows = table(dataset, name)
    return {name: [row for row in rows if row["source_id"] == id] for id, name in names.items()}


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_speech_becomes_lines_and_game_sound_does_not(
    ray_cluster, sample, real_data, tiny_image_encoder, tmp_path
):
    archive, dataset = tmp_path / "archive", tmp_path / "dataset"
    archive.mkdir()
    noisy = real_data / "video/minecraft/engine-block-sound.webm"
    inputs, graph = ["-i", sample / "walk-01.mp4", "-stream_loop", 2, "-i", noisy], ""
    for number, (start, text) in enumerate(SPOKEN.items(), 2):
        subprocess.run(
            ["espeak-ng", "-s", "150", "-w", tmp_path / f"{start}.wav", text], check=True
        )
        inputs += ["-i", tmp_path / f"{start}.wav"]
        graph += f"[{number}]adelay={start * 1000}:all=1[s{number}];"
    graph += "[1:a]volume=0.3[game];[game][s2][s3][s4]amix=4:normalize=0[mixed]"
    tracks = "-map", "0:v", "-map", "1:a", "-map", "[mixed]", "-c:v", "copy", "-t", 46
    ffmpeg(*inputs, "-filter_complex", graph, *tracks, archive / "talk.mp4")
    tune = "aevalsrc=0.3*sin(2*PI*t*220*pow(2\\,mod(floor(t*3)*5\\,12)/12))*exp(-mod(t*3\\,1)):d=20"
    twice = "-map", "0:v", "-map", "1:a", "-map", "1:a", "-c:v", "copy", "-t", 20
    ffmpeg("-i", sample / "walk-02.mp4", "-f", "lavfi", "-i", tune, *twice, archive / "music.mp4")
    ffmpeg("-i", sample / "walk-03.mp4", "-i", noisy, *twice, archive / "game.mp4")
    shutil.copy(sample / "walk-04.mp4", archive / "silent.mp4")

    assert "--transcribe small" in str(
        lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder)
    )
    planned = lpc.ingest(archive, dataset, transcribe="tiny", dry_run=True).steps
    assert {action for action, _ in planned} == {"would pair again, with no decoding"}
    result = lpc.ingest(archive, dataset, transcribe="tiny", audio_track=2)
    assert not result.problems and "3 sources unpaired (no speech was heard" in str(result)
    lines = by_name(dataset, "lines")
    assert [name for name, said in lines.items() if said] == ["talk.mp4"]
    assert [line["start"] for line in lines["talk.mp4"]] == pytest.approx(list(SPOKEN), abs=2)
    for line, text in zip(lines["talk.mp4"], SPOKEN.values(), strict=True):
        assert fuzz.ratio(line["text"].lower(), text.lower()) > 80
    frame = next(row for row in by_name(dataset, "frames")["talk.mp4"] if row["time"] >= 20)
    assert frame["text"] == lines["talk.mp4"][1]["text"]
    assert lpc.ingest(archive, dataset).skipped == 4


def test_a_track_inside_the_video_in_the_chosen_language(
    ray_cluster, sample, tiny_image_encoder, tmp_path, command
):
    archive, dataset = tmp_path / "archive", tmp_path / "dataset"
    german = write_srt(tmp_path / "de.srt", [(1, 3, "Guten Tag.")])
    english = write_srt(tmp_path / "en.srt", [(2, 4.5, "<i>Alder</i> gets\none, nice.")])
    inputs = "-i", sample / "walk-01.mp4", "-i", german, "-i", english, "-t", 8, "-c:v", "copy"
    tracks = "-map 0:v -map 1 -map 2 -metadata:s:s:0 language=ger -metadata:s:s:1 language=eng"
    save(archive, a_timeline=timeline([kill(1, 1, 6)]), a=details())
    for name, codec in (("a.mp4", "mov_text"), ("b.mkv", "ass"), ("c.mkv", "webvtt")):
        ffmpeg(*inputs, *tracks.split(), "-c:s", codec, archive / name)
    touch(archive, "manifest.csv", text="events,video,offset\na_timeline.json,a.mp4,1")
    touch(archive, "notes.docx")
    write_srt(archive / "stray.srt", [(1, 2, "Alone.")])

    lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder)
    for name in ("a.mp4", "b.mkv", "c.mkv"):
        (line,) = by_name(dataset, "lines")[name]
        assert (line["start"], line["end"], line["text"]) == (2, 4.5, "Alder gets one, nice.")
    assert [window["text"] for window in table(dataset, "windows")] == ["Alder gets one, nice."]
    out = command("status", dataset)[1]
    assert f"ignored: {archive}/notes.docx" in out and f"unpaired: {archive}/stray.srt" in out
    (archive / "notes.docx").unlink()
    assert lpc.ingest(archive, dataset).skipped == 5 and not lpc.status(dataset).ignored


def test_copies_share_a_split(ray_cluster, sample, tiny_image_encoder, tmp_path):
    archive, dataset = shutil.copytree(sample, tmp_path / "archive"), tmp_path / "dataset"
    matches = sample.parent / "simulated-matches"
    for number in (1, 2):
        shutil.copy(matches / f"simulated-0{number}.json", archive)
    before = {
        r.name: r for r in lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder).sources
    }
    assert len({row.group for row in before.values()}) == 10
    tested = next(row for row in before.values() if row.split == "test" and row.kind == "video")

    smaller = "-vf", "scale=320:-2,eq=brightness=0.03", "-crf", 30, "-g", 17, "-preset", "ultrafast"
    ffmpeg("-ss", 7, "-i", tested.path, *smaller, archive / "reupload.mkv")
    later = [
        (row["start"] + 12, row["end"] + 12, row["text"].lower())
        for row in by_name(dataset, "lines")[tested.name]
    ]
    write_srt(archive / "their captions.srt", later)
    touch(archive, "again.json", text=(matches / "simulated-02.json").read_text() + "\n")
    make_undecodable(archive / tested.name)
    after = {row.name: row for row in lpc.ingest(archive, dataset).sources}
    originals = {
        "reupload.mkv": tested,
        "their captions.srt": tested,
        "again.json": before["simulated-02.json"],
    }
    for name, original in originals.items():
        assert (after[name].group, after[name].split) == (original.group, original.split), name
        assert "copy" in after[name].note
    assert {name: after[name] for name in before} == before


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_shown_in_ordinary_colours(sample, tmp_path, transfer):
    convert = (
        "zscale=tin=bt709:pin=bt709:min=bt709:rin=tv:npl=203:"
        f"t={transfer}:p=bt2020:m=bt2020nc,format=yuv420p10le"
    )
    tags = "-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"
    ffmpeg(
        "-i",
        sample / "walk-01.mp4",
        "-t",
        0.2,
        "-vf",
        convert,
        *tags,
        "-c:v",
        "ffv1",
        tmp_path / "a.mkv",
    )

    def colours(path):
        with open_video(file := Location.of(path)) as video:
            _, image = next(sample_frames(file, video, SamplingSettings()))
        return np.asarray(image.resize((16, 16), Image.BOX), float)

    assert np.abs(colours(tmp_path / "a.mkv") - colours(sample / "walk-01.mp4")).mean() < 8
