"""`lpc evaluate` on folders of subtitles."""

import json
import shutil

import pytest

import lpc
from lpc.storage.dataset import Dataset
from tests import arena
from tests.footage import write_srt


def test_a_runs_subtitles_score_as_the_run_does(caster, arena_dataset, arena_archive, tmp_path):
    lpc.commentate(arena_archive, tmp_path / "said", run=caster)
    both = lpc.evaluate([caster, tmp_path / "said"], arena_dataset, out=tmp_path).as_json()
    run, folder = both["systems"].values()
    assert run == pytest.approx(folder) and run["truth"] > 0.9
    assert lpc.evaluate(tmp_path / "said", arena_dataset).as_json()["model"] == folder


def test_an_edited_file_is_scored_and_not_the_lines_beside_it(
    arena_dataset, arena_archive, tmp_path
):
    lpc.commentate(arena_archive, tmp_path)
    assert "All of the lines are the narrator's." in str(lpc.evaluate(tmp_path, arena_dataset))
    for number in range(len(arena.SPLITS)):
        write_srt(tmp_path / f"m{number}.srt", arena.match(number)[1])
    assert lpc.evaluate(tmp_path, arena_dataset).as_json()["model"]["bleu"] == pytest.approx(100)


def test_other_names_and_forms_give_the_same_scores(arena_dataset, tmp_path, command):
    plain = arena.write_system(tmp_path / "plain", arena.another_commentator)
    other = shutil.copytree(plain, tmp_path / "other")
    (other / "m16.srt").rename(other / "M16.en.SRT")
    (other / "m17.vtt").write_text("WEBVTT\n\n" + (other / "m17.srt").read_text().replace(",", "."))
    (other / "m18.srt").write_text((other / "m18.srt").read_text(), "utf-16", newline="\r\n")
    lines = [{"start": a, "end": b, "text": text} for a, b, text in arena.another_commentator(19)]
    (other / "m19.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for replaced in ("m17.srt", "m19.srt"):
        (other / replaced).unlink()
    status, out, _ = command("evaluate", plain, other, arena_dataset, "--json")
    scores = json.loads(out)
    assert status == 0 and scores["counts"]["matches"] == 10
    assert set(scores["differences"]["plain - other"].values()) == {0}
    assert (plain / "comparison/test.html").exists()


def test_what_is_missing_is_said(arena_dataset, tmp_path, command):
    folder = arena.write_system(tmp_path / "some", arena.another_commentator)
    (folder / "m16.srt").unlink()
    (folder / "m17.srt").write_text("")
    status, out, err = command("evaluate", folder, arena_dataset)
    assert status == 0 and "nothing for 1 source, such as m16" in err and "Matches: 9" in out
    (folder / "m18.srt").write_text("spoilt")
    status, _, err = command("evaluate", folder, arena_dataset)
    assert status == 2 and "m18" in err and "no timed text" in err
    (tmp_path / "empty").mkdir()
    status, _, err = command("evaluate", tmp_path / "empty", arena_dataset)
    assert status == 1 and "has no subtitles named after a source" in err
    assert command("evaluate", tmp_path / "absent", arena_dataset)[0] == 2
    assert command("evaluate", arena_dataset)[0] == 2


def test_with_no_training_split_truth_is_learned_from_the_other_matches(
    arena_archive, ingest, tmp_path
):
    archive = shutil.copytree(arena_archive, tmp_path / "archive")
    manifest = archive / "manifest.csv"
    manifest.write_text(manifest.read_text().replace("train", "test"))
    ingest(archive, tmp_path / "dataset")
    folder = arena.write_system(tmp_path / "honest", arena.another_commentator)
    scores = lpc.evaluate(folder, tmp_path / "dataset").as_json()
    assert scores["model"]["truth"] > 0.9 and scores["baselines"]["shuffled_inputs"]["truth"] < 0.4


def test_subtitles_for_videos(dataset, sample, tmp_path):
    names = [row.name for row in Dataset.open(dataset).sources()]
    for system, order in {"true": names, "swapped": names[1:] + names[:1]}.items():
        (tmp_path / system).mkdir()
        for name, origin in zip(names, order, strict=True):
            subtitles = (sample / origin).with_suffix(".srt")
            shutil.copy(subtitles, (tmp_path / system / name).with_suffix(".srt"))
    result = lpc.evaluate([tmp_path / "true", tmp_path / "swapped"], dataset, split="all")
    assert result.evaluation.model["percentile_rank"].value < 0.02
    assert "true is ahead of swapped on percentile rank." in str(result)
