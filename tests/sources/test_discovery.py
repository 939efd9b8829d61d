import gzip
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lpc.errors import UsageError
from lpc.files.location import Location
from lpc.ingestion.describing import unread_row
from lpc.ingestion.plan.staleness import staleness
from lpc.sources.discovery import discover
from lpc.sources.discovery.identity import identify
from lpc.sources.images import numbered_frames
from lpc.sources.match import load_match
from lpc.storage.file_index import FileIndex
from lpc.storage.receipts import write_with_receipt
from tests.logs import details, kill, save, timeline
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
    write_with_receipt(Location.of(tmp_path / "ep.10.srt"), b"generated")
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
    assert (
        len(
            {
                (source.path, source.content, source.subtitles_content)
                for source in identify(sources)
            }
        )
        == 1
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "video,subtitles,group,split\nv/a.mp4,b.srt,7,validation\n"),
        (
            "m.csv",
            "\ufeffMy list\r\n;;\r\nVideo; Subtitles;GROUP;split;note\r\n"
            "v\\a.mp4;b.srt;7;Val;x\r\n;;",
        ),
        ("m.csv", "Video, 2024\nvideo;subtitles;group;split\nv/a.mp4;b.srt;7;validation"),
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
        ('video,note\na.mp4,"best\nb.mp4,x', "line 2 has a stray quotation mark"),
        ("video,Subtitle file\na.mp4,b.srt", "did you mean 'subtitles'"),
        ("video,offset\na.mp4,3", "this row has none"),
        ("video,game\na.mp4,x\na.mp4,y", "twice"),
    ],
)
def test_an_ambiguous_manifest_is_refused(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        discover(tmp_path / "m.csv")


def test_nothing_of_the_users_is_taken_for_lpcs_own_or_found_twice(tmp_path):
    touch(tmp_path, "2024/a.mp4", "2024/dataset.json")
    write_with_receipt(Location.of(tmp_path / "2024/a.srt"), b"generated")
    touch(tmp_path, "2024/a.srt", text="real subtitles, saved over them")
    (tmp_path / "latest").symlink_to("2024")
    assert found(tmp_path) == {"2024/a.mp4": ("video", "a.srt")}


def test_a_yt_dlp_folder(tmp_path):
    one, two, three = "Ep. 1 [dQw4w9WgXcQ]", "Ep 2 [aB3_x-9Qz7M]", "Ep 3 [zz9Y_x8W7v6]"
    touch(tmp_path, *(f"{one}.{end}" for end in ("mp4", "en-orig.vtt", "fr.vtt", "webp")))
    touch(tmp_path, f"{one}.info.json", text='{"events": [], "segments": []}')
    touch(tmp_path, f"{two}.f137.mp4", "subs/Renamed [aB3_x-9Qz7M].en-US.srt")
    touch(tmp_path, f"{three}.mp4.part", f"{three}.temp.mp4", "Thumbs.db", "~$list.csv")
    touch(tmp_path, "german.mkv", "german.de.srt", "Cafe\u0301.mkv", "Subs/Café.eng.SRT")
    assert found(tmp_path) == {
        f"{one}.mp4": ("video", f"{one}.en-orig.vtt"),
        f"{two}.f137.mp4": ("video", "Renamed [aB3_x-9Qz7M].en-US.srt"),
        "german.mkv": ("video", None),
        "Cafe\u0301.mkv": ("video", "Café.eng.SRT"),
    }
    ignored = {Path(path).name: why for path, why in discover(tmp_path).ignored.items()}
    other_language = "subtitles in another language than en; see --language"
    assert ignored == {
        f"{one}.fr.vtt": other_language,
        "german.de.srt": other_language,
        f"{one}.webp": "a thumbnail",
        f"{one}.info.json": "a downloader's notes",
        f"{three}.mp4.part": "an unfinished download",
        f"{three}.temp.mp4": "an unfinished download",
    }
    assert found(tmp_path / "Cafe\u0301.mkv") == {"Cafe\u0301.mkv": ("video", "Café.eng.SRT")}
    assert found(tmp_path, language="German")["german.mkv"] == ("video", "german.de.srt")


def test_gzipped_logs_and_the_games_of_a_broadcast(tmp_path):
    for game in (1, 2):
        for name, content in (("_timeline", timeline([kill(game, 1, 6)])), ("", details())):
            packed = gzip.compress(json.dumps(content).encode())
            (tmp_path / f"final_game{game}{name}.JSON.GZ").write_bytes(packed)
    touch(tmp_path, "final.mp4", "final.en.srt")
    video, *logs = discover(tmp_path).sources
    assert [(log.video, log.subtitles) for log in logs] == [(video.path, video.subtitles)] * 2
    matches = [load_match(replace(log, subtitles=None))[0] for log in logs]
    assert [(m.events[0].clock, m.events[0].actor) for m in matches] == [
        (n, "AAA Alder") for n in (1, 2)
    ]
    rows = "".join(f"final.mp4,{Path(log.path).name}\n" for log in logs)
    touch(tmp_path, "manifest.csv", text=f"video,events\n{rows}")
    assert len(discover(tmp_path).sources) == 3


@pytest.mark.parametrize(
    ("video", "chosen", "others"),
    [
        ("Ep 1 [SkyFactory4].mp4", None, ["Ep 9 [SkyFactory4].de.srt"]),
        ("a.mp4", "a.en-US.vtt", ["a.fil.vtt", "a.old.vtt", "a.Polish.srt", "a_de.srt"]),
        ("a.mp4", "a.en-orig.vtt", ["a.en-de.vtt", "a.en.forced.srt"]),
        (".hack 1.mp4", ".hack 1.en.srt", []),
    ],
)
def test_the_right_subtitles_are_chosen(tmp_path, video, chosen, others):
    touch(tmp_path, video, *filter(None, [chosen]), *others)
    assert found(tmp_path) == {video: ("video", chosen)}
    assert {Path(path).name for path in discover(tmp_path).ignored} == set(others)


def test_chapters_empty_files_and_other_tools_manifests_get_in_nobodys_way(tmp_path):
    touch(tmp_path, "a.mp4", "b.mp4", "b.en.vtt", "c.eng.srt", "c.ger.srt")
    touch(tmp_path, "a.txt", text="0:00 Intro\n2:30 Boss fight\n10:00 Outro")
    touch(tmp_path, "b.en.json3", text="")
    touch(tmp_path, "deep/manifest.csv", text="file,md5\na,b")
    subtitles = {"a.mp4": None, "b.mp4": "b.en.vtt", "c.eng.srt": "c.eng.srt"}
    assert {name: paired for name, (_, paired) in found(tmp_path).items()} == subtitles


def test_a_manifest_in_a_folder_breaks_no_pair(tmp_path):
    touch(tmp_path, "a.mp4", "a.en.vtt", "a.en-orig.vtt", "t.srt", "u.mp4", "u.srt")
    save(tmp_path, t=timeline([]), u=timeline([]))
    touch(tmp_path, "manifest.csv", text="video,events,Offset (s)\na.mp4,\n,t.json,4\nu.mp4,")
    subtitles = {"a.mp4": "a.en.vtt", "t.json": "t.srt", "u.json": "u.srt", "u.mp4": "u.srt"}
    assert {name: paired for name, (_, paired) in found(tmp_path).items()} == subtitles


def test_a_log_finds_its_recording_across_folders_of_one_kind(tmp_path):
    touch(tmp_path, "videos/re [dQw4w9WgXcQ].mp4", "subs/re [dQw4w9WgXcQ].srt", "rematch.srt")
    save(tmp_path / "timelines", re=timeline([]))
    (log,) = [source for source in discover(tmp_path).sources if source.kind == "events"]
    assert (Path(log.video).name, Path(log.subtitles).parent.name) == (
        "re [dQw4w9WgXcQ].mp4",
        "subs",
    )


def test_hidden_folders_hold_no_frames(tmp_path):
    folder = tmp_path / ".cache/a_frames"
    touch(folder, "1.png", "2.png", "._1.png", ".ipynb_checkpoints/1-checkpoint.png")
    touch(folder, "@eaDir/1.png/SYNOPHOTO_THUMB_M.jpg")
    frames = numbered_frames(Location.of(folder))
    assert [(time, file.name) for time, file in frames] == [(0, "1.png"), (1, "2.png")]


@pytest.mark.parametrize("transcript", ["Ep_commentary.txt", "EP_Commentary.TXT"])
def test_frames_find_their_transcript_in_any_case(tmp_path, transcript):
    touch(tmp_path, "Ep_Frames/1.png", transcript)
    assert found(tmp_path / "Ep_Frames") == found(tmp_path) == {"Ep_Frames": ("frames", transcript)}
    row = unread_row(identify(discover(tmp_path).sources)[0], None)
    assert staleness(row, FileIndex()) is None
    touch(tmp_path, transcript, text="edited")
    assert staleness(row, FileIndex()) == "it has changed; ingest again"


def test_captions_own_the_deep_pictures_that_they_list(tmp_path):
    touch(tmp_path, "set/images/train/x.png", "set/other/deep/y.png")
    row = {"file_name": "./images/train/x.png", "text": "A cave."}
    touch(tmp_path, "set/metadata.jsonl", text=json.dumps(row))
    expected = {"set": ("images", "metadata.jsonl"), "set/other/deep": ("images", None)}
    assert found(tmp_path) == expected
    before = identify(discover(tmp_path).sources)[0].content
    touch(tmp_path, "set/images/train/x.png", text="another picture")
    assert identify(discover(tmp_path).sources)[0].content != before
    touch(tmp_path, "set/metadata.jsonl", text="damaged")
    assert found(tmp_path) == {"set": ("images", "metadata.jsonl")}


def test_status_and_the_narrator_load_no_decoder():
    modules = "lpc.commands.status, lpc.commands.commentate, lpc.commentary.narrator"
    script = f"import sys, {modules}; print(sorted(sys.modules.keys() & {{'av', 'PIL'}}))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
