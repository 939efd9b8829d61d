import shutil
from dataclasses import replace

import pytest

import lpc
from lpc.commands.commentating import Commentate
from lpc.execution import runtime
from lpc.storage.run import Run
from tests.archive import write_log


@pytest.fixture
def asked(monkeypatch):
    """`lpc.commentate`, which gives the names of the sources that its model was asked about."""

    def spy(self, source):
        names.append(source.name)
        if len(names) == stop_at[0]:
            raise KeyboardInterrupt
        return call(self, source)

    def commentate(*arguments, interrupt_at=None, **settings):
        names.clear()
        stop_at[0] = interrupt_at
        commentate.result = lpc.commentate(*arguments, **settings)
        return sorted(names)

    call, names, stop_at = Commentate.__call__, [], [None]
    monkeypatch.setattr(Commentate, "__call__", spy)
    monkeypatch.setattr(runtime, "is_available", lambda: False)
    return commentate


def test_commentate_goes_on_from_where_it_was_and_redoes_only_what_changed(asked, tmp_path):
    logs, out = tmp_path / "logs", tmp_path / "out"
    for seed, name in enumerate("abc"):
        write_log(logs / f"{name}.jsonl", seed)
    with pytest.raises(KeyboardInterrupt):
        asked(logs, out, interrupt_at=3)
    assert asked(logs, out) == ["c.jsonl"]
    assert asked.result.skipped == 2 and "2 sources already done" in str(asked.result)
    assert asked.result.lines == lpc.commentate(logs, tmp_path / "fresh").lines
    assert asked(logs, out) == []

    write_log(logs / "a.jsonl", 9)
    (out / "b.vtt").unlink()
    assert asked(logs, out) == ["a.jsonl", "b.jsonl"]
    assert len(asked(logs, out, words_per_minute=100)) == 3


def test_a_model_that_was_trained_again_is_asked_again(asked, trained, sample, tmp_path):
    run = shutil.copytree(trained, tmp_path / "run")
    arguments = sample / "walk-08.mp4", tmp_path / "out"
    assert asked(*arguments, run=run) and not asked(*arguments, run=run)
    plan, spec, training = Run.at(run).read()
    Run.at(run).finish(replace(plan, data_version="grown"), spec, training)
    assert asked(*arguments, run=run)
