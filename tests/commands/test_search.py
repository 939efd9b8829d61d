import json
import shutil
import subprocess
import sys

import av
import pytest

import lpc
from lpc.storage.dataset import Dataset
from tests.footage import steady, time_shown, write_srt, write_video
from tests.logs import details, kill, monster, save, timeline, tower
from tests.support import table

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
    hits = json.loads(out)
    assert status == 0 and list(hits[0]) == ["path", "time", "text", "score"]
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
    assert command("search", searched, "baron", *arguments)[0] == 3


def test_by_an_example_image(dataset, tmp_path):
    frame = table(dataset, "frames")[100]
    (tmp_path / "example.jpg").write_bytes(frame["image"])
    best = lpc.search(dataset, image=tmp_path / "example.jpg").moments[0]
    paths = {row["source_id"]: row["path"] for row in table(dataset, "sources")}
    assert best.path == paths[frame["source_id"]] and abs(best.time - frame["time"]) <= 2
    with pytest.raises(lpc.UsageError, match="image-text"):
        lpc.search(dataset, "snow", only="screen")


def test_by_what_is_on_screen(matched_dataset):
    for query, word in (("a snowy landscape", "snow"), ("an orange canyon", "badlands")):
        best = lpc.search(matched_dataset, query, only="screen").moments[0]
        assert f"/{word}" in best.path.lower()


def test_a_change_of_the_dataset_is_seen_and_no_cluster_is_started(searched, tmp_path):
    copy = Dataset.open(shutil.copytree(searched, tmp_path / "copy"))
    path = lpc.search(copy.root, "creeper").moments[0].path
    lpc.remove(copy.root, path)
    assert path not in [moment.path for moment in lpc.search(copy.root, "creeper").moments]
    code = "import sys, lpc; lpc.search(sys.argv[1], 'baron'); assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, copy.root], check=True)
