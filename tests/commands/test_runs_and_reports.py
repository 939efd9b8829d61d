"""Runs know what they learned from, folders can move, and reports are neither lost nor stale."""

import shutil

import pytest

import lpc
from lpc.files.location import Location
from tests.archive import held, write_log
from tests.support import touch

QUICK = {"model": "event-flat", "preset": "tiny", "epochs": 1}


@pytest.fixture(scope="module")
def ran(event_dataset, tmp_path_factory, sample):
    """A folder with an `archive`, and what `lpc run` made of it in `out`."""
    folder = tmp_path_factory.mktemp("ran")
    shutil.copytree(sample.parent / "simulated-matches", folder / "archive")
    lpc.run(folder / "archive", folder / "out", **QUICK)
    return folder


@pytest.fixture
def moved(ran, event_dataset, tmp_path):
    return shutil.copytree(ran, tmp_path / "moved")


@pytest.mark.parametrize("change", [b"", b"\n"], ids=["the same files", "saved again"])
def test_no_dataset_offers_a_training_match_as_test(moved, change):
    run, archive = moved / "out/runs/event-flat", moved / "archive"
    scores = lpc.evaluate(run, moved / "out/dataset").as_json()
    shutil.rmtree(moved / "out/dataset")
    logs = sorted(archive.glob("*.json"))
    for log in logs:
        log.write_bytes(log.read_bytes() + change)
    touch(
        archive, "manifest.csv", text="events,split\n" + "".join(f"{f.name},test\n" for f in logs)
    )
    lpc.ingest(archive, moved / "other")
    again = lpc.evaluate(run, moved / "other").as_json()
    for learned_from_the_other_matches in ("truth", "copied_lines"):
        for found in (scores, again):
            del found["model"][learned_from_the_other_matches]
    assert (again["model"], again["counts"]) == (scores["model"], scores["counts"])


def test_an_archive_and_its_output_go_on_after_a_move(moved):
    before = (moved / "out/runs/event-flat/run.json").read_bytes()
    lines = {file.name: file.read_bytes() for file in moved.glob("out/commentary/*.srt")}
    archive = moved / "archive"
    for name in ("archive2", "archive3"):
        archive = archive.rename(moved / name)
        assert lpc.run(archive, moved / "out", **QUICK).exit_status == 0
    assert (moved / "out/runs/event-flat/run.json").read_bytes() == before
    assert {file.name: file.read_bytes() for file in moved.glob("out/commentary/*.srt")} == lines


def test_a_setting_that_a_run_lacks_takes_its_default(moved):
    run = moved / "out/runs/event-flat"
    for file in map(Location.of, (run / "training.json", run / "run.json")):
        stored = file.read_json()
        del stored["settings"]["weight_decay"], stored["ingest"]["window"]
        file.write_json(stored)
    assert lpc.train(moved / "out/dataset", run, **QUICK).seconds is None


def test_a_report_names_its_model_and_does_not_outlive_it(moved):
    run, dataset = moved / "out/runs/event-flat", moved / "out/dataset"
    first = lpc.train(dataset, run, **QUICK)
    assert f"event-flat, trained {first.finished_at}" in (run / "evaluation/test.html").read_text()
    touch(run, "evaluation/test.json", "evaluation/notes.txt", text="edited")
    lpc.remove(dataset, next(path for path, row in held(dataset).items() if row.split == "train"))
    lpc.train(dataset, run, **QUICK)
    assert {file.name for file in run.glob("evaluation/*.*")} - {".lpc"} == {"notes.txt"}
    assert [file.read_text() for file in run.glob("evaluation/earlier/*")] == ["edited"]


def test_two_runs_cannot_be_evaluated_into_one_folder(moved):
    dataset, out = moved / "out/dataset", moved / "scores"
    lpc.train(dataset, moved / "narrator", model="narrator")
    for _ in range(2):
        lpc.evaluate(moved / "out/runs/event-flat", dataset, out=out)
    with pytest.raises(lpc.UsageError, match=r"was written for .*event-flat"):
        lpc.evaluate(moved / "narrator", dataset, out=out)


def test_commentary_is_not_replaced_by_that_of_another_log_of_its_name(tmp_path):
    lpc.commentate(first := write_log(tmp_path / "a/events.jsonl", 1), tmp_path / "out")
    first.unlink()
    with pytest.raises(lpc.UsageError, match="was written for"):
        lpc.commentate(write_log(tmp_path / "b/events.jsonl", 2), tmp_path / "out")


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        (["cluster", "--k", 2], ["report.html"]),
        (
            ["tune", "--preset", "tiny", "--trials", 1, "--epochs", 1],
            ["leaderboard.html", "best/config.toml"],
        ),
    ],
)
def test_an_edited_report_is_never_overwritten(dataset, tmp_path, command, arguments, files):
    name, *flags = arguments
    assert command(name, dataset, tmp_path, *flags)[0] == 0
    for file in (tmp_path / name for name in files):
        file.write_text("edited")
        status, _, error = command(name, dataset, tmp_path, *flags)
        assert (status, file.read_text()) == (2, "edited") and f"{file} is not lpc's own" in error
        file.unlink()
    assert command(name, dataset, tmp_path, *flags)[0] == 0


def test_an_edited_review_page_is_never_overwritten(tmp_path):
    lpc.review(log := write_log(tmp_path / "a.jsonl", 1), tmp_path / "out")
    lpc.review(log, tmp_path / "out")
    touch(tmp_path, "out/index.html", text="edited")
    with pytest.raises(lpc.UsageError, match="has been edited"):
        lpc.review(log, tmp_path / "out")
