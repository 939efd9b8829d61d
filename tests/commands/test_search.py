import json
import shutil
import subprocess
import sys

import av
import numpy as np
import pytest

import lpc
from lpc.files.location import Location
from lpc.search_index import archive, store
from lpc.search_index.entries import Entry
from lpc.search_index.segment import Segment, write_segment
from lpc.storage.dataset import Dataset
from lpc.vectors import nearest, unit
from tests.footage import ffmpeg, steady, time_shown, write_srt, write_video
from tests.logs import at, details, kill, monster, save, timeline, tower, whole_game
from tests.support import table, touch

TALK = [
    (2, 4, "I need to put some torches down here."),
    (25, 27, "A creeper just blew up my whole house!"),
    (50, 52, "Zorblax says &lt;blink&gt; and \x1b[2J is his favourite."),
]


@pytest.fixture(scope="module")
def searched(ray_cluster, tiny_image_encoder, tmp_path_factory):
    archive, dataset = (tmp_path_factory.mktemp(name) for name in ("archive", "dataset"))
    write_srt(write_video(archive / "ep", steady(60)).with_suffix(".srt"), TALK)
    baron = {"kind": "BARON_NASHOR", "killerTeamId": 100}
    events = [
        kill(60, 1, 6),
        tower(400, 7, 100),
        monster(1300, 2, assistingParticipantIds=[1, 3, 4], **baron),
        monster(1700, 2, assistingParticipantIds=[6, 7, 8], **baron),
    ]
    save(archive, game_timeline=timeline(events), game=details())
    assert not lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder).problems
    return dataset


@pytest.mark.parametrize(
    ("query", "name", "time"),
    [
        ("time to place a torch", "ep.mp4", 2),
        ("an explosion destroyed the base", "ep.mp4", 25),
        ("ZORBLAX", "ep.mp4", 50),
        ("baron steal", "game_timeline.json", 1700),
        ("Olive's turret", "game_timeline.json", 400),
    ],
)
def test_by_meaning_by_a_rare_word_and_by_event(searched, command, query, name, time):
    status, out, _ = command("search", searched, query, "--json", "--top", 3)
    hits, is_log = json.loads(out), name.endswith(".json")
    assert status == 0 and list(hits[0]) == ["path", "time", "text", "score", *["match"] * is_log]
    assert hits[0]["path"].endswith(name) and hits[0]["time"] == time
    assert len(hits) <= 3 and hits == sorted(hits, key=lambda hit: -hit["score"])


def test_a_page_and_clips(searched, tmp_path, command):
    arguments = "--top", 1, "--page", tmp_path / "hits.html", "--clips", tmp_path / "clips"
    status, out, _ = command("search", searched, "zorblax <u>", *arguments)
    assert status == 0 and "0:50" in out and "\x1b" not in out
    page = (tmp_path / "hits.html").read_text()
    assert "&lt;blink&gt;" in page and "<u>" not in page and page.count("data:image/jpeg") == 1
    (clip,) = (tmp_path / "clips").glob("*.mp4")
    with av.open(str(clip)) as container:
        frames = [(frame.time, time_shown(frame.to_image())) for frame in container.decode(video=0)]
    assert frames[0] == (0, 43.2) and frames[-1][1] > 59  # from the keyframe before 45 s
    assert f'href="clips/{clip.name}"' in page
    status, out, _ = command("search", searched, "baron", *arguments)
    assert status == 0 and "no clip of game_timeline.json at 21:40: it has no video" in out


def test_by_an_example_image(dataset, tmp_path):
    frame = table(dataset, "frames")[100]
    (tmp_path / "example.jpg").write_bytes(frame["image"])
    best = lpc.search(dataset, image=tmp_path / "example.jpg", page=tmp_path / "p.html").moments[0]
    assert "The picture that was searched for" in (tmp_path / "p.html").read_text()
    paths = {row["source_id"]: row["path"] for row in table(dataset, "sources")}
    assert best.path == paths[frame["source_id"]] and abs(best.time - frame["time"]) <= 2
    with pytest.raises(lpc.UsageError, match="image-text"):
        lpc.search(dataset, "snow", only="screen")


def test_by_what_is_on_screen(matched_dataset):
    for query, word in (("a snowy landscape", "snow"), ("an orange canyon", "badlands")):
        best = lpc.search(matched_dataset, query, only="screen").moments[0]
        assert f"/{word}" in best.path.lower()


def test_a_picture_of_something_else_finds_nothing(matched_dataset, tmp_path):
    for query in ("quarterly tax return", "a bowl of noodles"):
        assert not lpc.search(matched_dataset, query).moments
    ffmpeg("-f", "lavfi", "-i", "testsrc", "-frames:v", 1, tmp_path / "chart.png")
    assert not lpc.search(matched_dataset, image=tmp_path / "chart.png").moments


@pytest.mark.parametrize("query", ["quarterly tax return", "?!", '"" OR NEAR(*', "tier0", "岩浆"])
def test_nothing_is_found_where_nothing_is(dataset, command, query):
    assert command("search", dataset, query)[:2] == (0, "Nothing found.\n")


@pytest.fixture(scope="module")
def matches(real_data, tmp_path_factory):
    """Real football with its commentary, and generated League."""
    archive, dataset = (tmp_path_factory.mktemp(name) for name in ("matches", "dataset"))
    shutil.copytree(real_data / "football/3754208", archive / "m")
    rows = (f"m/events.json,m/lineups.json,m/half{n}.srt,{n}" for n in (1, 2))
    touch(archive, "manifest.csv", text="\n".join(["events,details,subtitles,period", *rows]))
    ace = {"type": "CHAMPION_SPECIAL_KILL", "timestamp": 900_000, "killType": "KILL_ACE"}
    events = [
        kill(200, 1, 6) | at(9866, 4414),
        kill(300, 7, 2),
        monster(400, 2, monsterSubType="FIRE_DRAGON"),
        ace | {"killerId": 3},
        monster(1700, 2, "BARON_NASHOR", assistingParticipantIds=[6, 7, 8], killerTeamId=100),
        monster(2200, 7, monsterSubType="ELDER_DRAGON"),
    ]
    save(archive / "league", **whole_game(events, 2400))
    assert not lpc.ingest(archive, dataset).problems
    return dataset


@pytest.mark.parametrize(
    ("query", "times"),
    [
        ("red card", []),
        ("own goal", [417]),
        ("Manchester City own goal", []),
        ("first blood", [200]),
        ("first dragon", [400]),
        ("elder dragon", [2200]),
        ("drakes", [400, 2200]),
        ("ace", [900]),
        ("Birch's death", [300]),
        ("elder dragon steal", []),
    ],
)
def test_every_word_of_an_event_counts(matches, query, times):
    found = lpc.search(matches, query, only="events").moments
    assert [moment.time for moment in found] == pytest.approx(times, abs=4)


def test_an_event_is_above_any_line_and_a_hit_names_its_match_and_half(matches):
    assert lpc.search(matches, "baron steal").moments[0].text == "Birch steals Baron for AAA."
    goals = lpc.search(matches, "goal").moments
    assert [moment.score > 0.9 for moment in goals] == [True] * 5 + [False] * 5
    halves = [f"Manchester City v Liverpool, {half} half" for half in ("first", "second")]
    assert sorted(moment.match for moment in goals[:5]) == [halves[0]] * 4 + [halves[1]]
    assert {moment.match for moment in goals[5:]} <= set(halves)
    assert halves[0] in str(lpc.search(matches, "own goal"))


@pytest.mark.parametrize(
    ("query", "times"),
    [("岩浆", [1, 61]), ("ようがん", [91]), ("ลาวา", [121]), ("ЛАВА", [151]), ("税务报表", [])],
)
def test_languages_without_spaces(ingest, tmp_path, query, times):
    said = [
        "小心前面有岩浆。",
        "我们今天去挖钻石吧。",
        "这片岩浆湖太大了。",
        "あそこにようがんがあります。",
        "ระวังลาวาข้างหน้านะ",
        "Осторожно, тут лава.",
    ]
    write_srt(tmp_path / "ep.srt", [(30 * n + 1, 30 * n + 4, text) for n, text in enumerate(said)])
    ingest(tmp_path / "ep.srt", tmp_path / "dataset")
    assert sorted(hit.time for hit in lpc.search(tmp_path / "dataset", query).moments) == times


def test_a_picture_or_clip_is_of_its_moment_or_absent(ingest, tmp_path, command):
    (archive := tmp_path / "in").mkdir()
    ffmpeg("-i", write_video(tmp_path / "plain", steady(60)), "-c:v", "mpeg4", archive / "ep.avi")
    for name, kinds in {"own": {20: "jump", 500: "dive"}, "other": {21: "roll"}}.items():
        rows = (
            json.dumps({"time": at, "type": kind, "actor": "Ada"}) for at, kind in kinds.items()
        )
        touch(archive, f"{name}.jsonl", text="\n".join(rows))
    listed = "video,events,offset,group\nep.avi,own.jsonl,10,g\n,other.jsonl,,g"
    touch(archive, "manifest.csv", text=listed)
    assert not ingest(archive, tmp_path / "dataset").problems

    def search(query):
        page, clips = tmp_path / f"{query}.html", tmp_path / query
        status, *_ = command(
            "search", tmp_path / "dataset", query, "--page", page, "--clips", clips
        )
        return status, page.read_text(), list(clips.glob("*.*4"))

    status, page, (clip,) = search("jump")
    with av.open(str(clip)) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        shown = [time_shown(frame.to_image()) for frame in container.decode(video=0)]
    assert status == 0 and "data:image/jpeg" in page and shown[0] <= 25 and 44 < shown[-1] < 46
    for query, why in {"dive": "after its video ends", "roll": "it has no video"}.items():
        status, page, clips = search(query)
        assert (status, clips) == (0, []) and why in page and "data:image/jpeg" not in page
    shutil.copy(write_video(tmp_path / "new", steady(50)), archive / "ep.avi")
    status, page, clips = search("Ada jump")
    assert (status, clips) == (3, []) and "has changed since it was ingested" in page


def segments(dataset):
    return {file.name for file in (Location.of(dataset) / "_index/search/lines").files()}


def talk(folder, name, text):
    folder.mkdir(exist_ok=True)
    write_srt(folder / f"{name}.srt", [(1, 4, text)])
    return folder / f"{name}.srt"


@pytest.mark.parametrize("on_s3", [False, True])
def test_the_index_is_stored_and_follows_the_dataset(ingest, bucket, tmp_path, monkeypatch, on_s3):
    monkeypatch.setattr(store, "cache_folder", lambda: Location.of(tmp_path / "cache"))
    monkeypatch.setattr(store, "SEGMENT_ROWS", 1)
    dataset = Location.of(f"{bucket}/indexed" if on_s3 else tmp_path / "dataset")

    def found(query):
        archive._opened.cache_clear()
        return [moment.text for moment in lpc.search(dataset, query).moments]

    ingest(one := talk(tmp_path / "in", "one", "Zorblax waves."), dataset)
    assert found("zorblax") == ["Zorblax waves."] and len(first := segments(dataset)) == 2
    ingest(talk(tmp_path / "in", "two", "A pickaxe breaks."), dataset)
    assert found("pickaxe") == ["A pickaxe breaks."] and segments(dataset) > first
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    with monkeypatch.context() as patched:  # another machine builds nothing
        patched.setattr(store, "write_segment", None)
        assert found("zorblax") == ["Zorblax waves."]

    ingest(talk(tmp_path / "in", "two", "A shovel is lost."), dataset)
    assert found("shovel") == ["A shovel is lost."] and "A pickaxe breaks." not in found("pickaxe")
    lpc.remove(dataset, one)
    files = [*dataset.files(recursive=True), *Location.of(tmp_path / "cache").files(recursive=True)]
    assert not any(b"Zorblax" in file.read_bytes() for file in files) and not found("zorblax")

    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    for file in (dataset / "_index/search").files(recursive=True):
        if file.suffix == ".sqlite":
            file.write_bytes(b"damaged" * 1000)
    assert found("shovel") == ["A shovel is lost."]
    (dataset / "_index/search").delete_files(".*")
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    assert found("shovel") == ["A shovel is lost."] and len(segments(dataset)) == 2


def test_a_large_segment_finds_what_exact_search_does(tmp_path):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(9000, 12)) @ random.normal(size=(12, 96))).astype("f2")
    entries = (Entry(n, "", vector=vector.tobytes()) for n, vector in enumerate(vectors))
    write_segment(str(tmp_path / "s"), [entries])
    segment = Segment(str(tmp_path / "s"), [])
    for query in unit(random.normal(size=(10, 96))).astype("f4"):
        ids, _ = segment.nearest(query, 1000)
        assert len(ids) == 1000 and set(nearest(vectors @ query, 10)) < set(ids)


def test_a_change_of_the_dataset_is_seen_and_no_cluster_is_started(searched, tmp_path):
    copy = Dataset.open(shutil.copytree(searched, tmp_path / "copy"))
    path = lpc.search(copy.root, "creeper").moments[0].path
    lpc.remove(copy.root, path)
    assert path not in [moment.path for moment in lpc.search(copy.root, "creeper").moments]
    code = "import sys, lpc; lpc.search(sys.argv[1], 'baron')"
    code += "; assert not {'ray', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, copy.root], check=True)
