from pathlib import Path

import pytest

from lpc.errors import UsageError
from lpc.sources.discovery import discover
from lpc.storage.location import Location
from lpc.storage.receipts import write_own
from tests.support import touch


def found(path, **options):
    sources = discover(path, **options).sources
    return {s.name: (s.kind, s.subtitles and Path(s.subtitles).name) for s in sources}


def test_a_mixed_archive(tmp_path):
    touch(tmp_path, "Ep 1 [x].MP4", "Ep 1 [x].en.vtt", "Ep 1 [x].de.vtt", "Ep 1 [x].jpg")
    touch(tmp_path, "ep.1.mkv", "ep.1.srt", "ep.10.mkv", "alone.en.srt", "notes.txt", "._ep.1.mkv")
    touch(tmp_path, "paper/a_frames/images/image-00000001.png", "paper/a_commentary.txt")
    touch(tmp_path, "shots/metadata.jsonl", "shots/1.jpg", "bare/1.png")
    touch(tmp_path, "out/dataset.json", "out/x.mp4", text='{"format_version": 1}')
    write_own(Location.of(tmp_path / "ep.10.srt"), b"generated")
    assert found(tmp_path) == {
        "Ep 1 [x].MP4": ("video", "Ep 1 [x].en.vtt"),
        "ep.1.mkv": ("video", "ep.1.srt"),
        "ep.10.mkv": ("video", None),
        "alone.en.srt": ("subtitles", "alone.en.srt"),
        "paper/a_frames": ("frames", "a_commentary.txt"),
        "shots": ("images", "metadata.jsonl"),
        "bare": ("images", None),
    }
    ignored = {Path(path).name for path in discover(tmp_path).ignored}
    assert ignored == {"Ep 1 [x].de.vtt", "Ep 1 [x].jpg", "notes.txt"}
    assert found(tmp_path / "Ep 1 [x].MP4", language="de")["Ep 1 [x].MP4"][1] == "Ep 1 [x].de.vtt"
    assert found(tmp_path / "ep.10.mkv") == {"ep.10.mkv": ("video", None)}
    assert found(tmp_path / "paper/a_frames") == {"a_frames": ("frames", "a_commentary.txt")}


def test_a_glob_takes_the_subtitles_beside_its_videos(tmp_path):
    touch(tmp_path, "a.mp4", "a.srt", "b.mkv", "deep/er/c.mp4")
    assert found(tmp_path / "*.mp4") == {"a.mp4": ("video", "a.srt")}
    assert set(found(tmp_path / "**/*.mp4")) == {"a.mp4", "deep/er/c.mp4"}


def test_a_source_is_the_same_however_it_is_reached(tmp_path):
    touch(tmp_path, "real/a.mp4", "real/a.srt")
    touch(tmp_path, "list.csv", text="video\nreal/../real/a.mp4")
    (tmp_path / "link").symlink_to("real")
    ways = ["real", "link", "link/a.mp4", "real/*.mp4", "list.csv"]
    sources = [discover(tmp_path / way).sources[0] for way in ways]
    assert len({(source.id, source.fingerprint) for source in sources}) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "video,subtitles,group,split\nv/a.mp4,b.srt,7,validation\n"),
        (
            "m.csv",
            "\ufeffMy list\r\n;;\r\nVideo; Subtitles;GROUP;split;note\r\n"
            "v\\a.mp4;b.srt;7;Val;x\r\n;;",
        ),
        ("m.tsv", "video\tsubtitles\tgroup\tsplit\nv/a.mp4\tb.srt\t7\tvalidation\n"),
        (
            "m.jsonl",
            '{"video": "v/a.mp4", "subtitles": "b.srt", "group": 7, "split": "validation"}',
        ),
    ],
)
def test_manifests_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (source,) = discover(tmp_path / name).sources
    assert (source.path, source.subtitles) == (f"{tmp_path}/v/a.mp4", f"{tmp_path}/b.srt")
    assert (source.group, source.split) == ("7", "validation")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("video,subtitle\na.mp4,a.srt", "did you mean 'subtitles'"),
        ("video,split\na.mp4,tset", "line 2: unknown split"),
        ("video\na, b.mp4", "line 2 has more cells"),
        ("file\na.mp4", "no header row"),
        ("video,game\na.mp4,x\na.mp4,y", "twice"),
    ],
)
def test_an_ambiguous_manifest_is_refused(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        discover(tmp_path / "m.csv")


def test_nothing_of_the_users_is_taken_for_lpcs_own_or_found_twice(tmp_path):
    touch(tmp_path, "2024/a.mp4", "2024/dataset.json")
    write_own(Location.of(tmp_path / "2024/a.srt"), b"generated")
    touch(tmp_path, "2024/a.srt", text="real subtitles, saved over them")
    (tmp_path / "latest").symlink_to("2024")
    assert found(tmp_path) == {"2024/a.mp4": ("video", "a.srt")}
