import json
import subprocess
import sys

import lpc
from tests.footage import steady, write_srt, write_video
from tests.logs import details, kill, save, timeline
from tests.support import table, touch


def test_logs_and_videos_in_one_job(ray_cluster, tiny_image_encoder, tmp_path):
    archive, dataset = tmp_path / "archive", tmp_path / "dataset"
    save(archive, a_timeline=timeline([kill(1, 1, 6), kill(70, 7, 2)]), a=details())
    save(archive, b_timeline=timeline([kill(1, 1, 6)]))
    touch(archive, "c_timeline.json", text='{"frames": [{"events": [')
    write_video(archive / "cast", steady(6))
    write_srt(archive / "cast.srt", [(4, 5, "Alder gets one.")])
    touch(archive, "manifest.csv", text="events,video,offset\na_timeline.json,cast.mp4,3")

    result = lpc.ingest(archive, dataset, image_encoder=tiny_image_encoder)
    assert [problem.cause[:37] for problem in result.problems] == [
        "c_timeline.json: it is not valid JSON"
    ]
    rows = {row["name"]: row for row in table(dataset, "sources")}
    assert rows["cast.mp4"]["split"] == rows["a_timeline.json"]["split"]

    def own(name):
        return [
            r
            for r in table(dataset, name)
            if r["source_id"] == rows["a_timeline.json"]["source_id"]
        ]

    assert [(e["time"], e["type"], e["actor"], e["target"], e["team"]) for e in own("events")] == [
        (4, "CHAMPION_KILL", "AAA Alder", "ZZZ Maple", "Blue"),
        (73, "CHAMPION_KILL", "ZZZ Olive", "AAA Birch", "Red"),
    ]
    assert json.loads(own("events")[0]["attributes"])["victimId"] == 6
    assert [(w["start"], w["end"], len(w["events"]), w["text"]) for w in own("windows")] == [
        (3, 63, 1, "Alder gets one."),
        (63, 123, 1, None),
    ]
    assert len(table(dataset, "lines")) == 1
    assert lpc.ingest(archive, dataset).skipped == 3 and not lpc.status(dataset).stale


def test_an_event_model_on_two_workers(event_dataset, sample, tmp_path, command):
    run = tmp_path / "run"
    assert (
        lpc.train(event_dataset, run, preset="tiny", workers=2, most_tokens=60).model
        == "event-caster"
    )
    status, out, _ = command("evaluate", run, event_dataset)
    assert status == 0 and "BLEU" in out and "nearest window" in out
    assert "narrator" in (run / "evaluation/test.html").read_text()
    status, _, err = command("commentate", sample, tmp_path / "out", "--run", run)
    assert status == 2 and "cannot commentate" in err


def test_run_on_logs_with_no_commentary_uses_the_narrator(ray_cluster, tmp_path):
    for game in range(3):
        save(
            tmp_path / "logs",
            **{f"g{game}": {"match": details(), "timeline": timeline([kill(9, 1, 6)])}},
        )
    result = lpc.run(tmp_path / "logs", tmp_path / "out")
    scores = result.stages[2].as_json()["model"]
    assert (scores["fact_recall"], scores["repetition"]) == (1, 0)
    # The line-ups name players who have done nothing yet, which that score takes for errors.
    lpc.commentate(tmp_path / "logs", tmp_path / "calls", talkativeness=0)
    calls = lpc.evaluate(tmp_path / "calls", tmp_path / "out/dataset", split="all").as_json()
    assert (calls["model"]["fact_precision"], calls["model"]["fact_recall"]) == (1, 1)
    assert "bleu" not in scores and "truth" not in scores
    assert len(list(tmp_path.glob("out/commentary/*.srt"))) == 3


def test_the_narrator_needs_no_run_and_neither_ray_nor_torch(tmp_path):
    log = save(tmp_path, timeline=timeline([kill(100, 1, 6)])) / "timeline.json"
    code = (
        "import sys, lpc.cli; lpc.cli.main('commentate'); print({'ray', 'torch'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, log, tmp_path / "out"]).endswith(
        b"set()\n"
    )
    assert "Blue 1" in (tmp_path / "out/timeline.srt").read_text()
