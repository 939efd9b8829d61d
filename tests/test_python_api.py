import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import lpc
from tests.support import table


def test_the_examples_of_the_docs_run(event_dataset, sample, tmp_path, monkeypatch, capsys):
    shutil.copytree(event_dataset, tmp_path / "dataset")
    shutil.copytree(sample.parent / "simulated-matches", tmp_path / "archive")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    page = (Path(__file__).parent.parent / "docs/python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    count = sum(row["lines"] for row in table(event_dataset, "sources") if row["split"] == "train")
    *_, shape, counts = capsys.readouterr().out.splitlines()
    assert (shape, counts) == ("torch.Size([8, 384])", f"{count} {count} {count}")


@pytest.mark.parametrize("name", ["sources", "lines", "events", "windows", "matches"])
def test_the_splits_add_up_to_the_table_by_index_and_by_loop(event_dataset, name):
    splits = {row["source_id"]: row["split"] for row in table(event_dataset, "sources")}
    stored = [row["source_id"] for row in table(event_dataset, name)]
    for split in ("train", "validation", "test"):
        loaded = lpc.load_dataset(event_dataset, name, split=split)
        rows = list(loaded)
        assert sorted(row["source_id"] for row in rows) == [s for s in stored if splits[s] == split]
        assert len(loaded) == len(rows)
        for index in (0, len(rows) // 2, -1):
            np.testing.assert_equal(loaded[index], rows[index])
        with pytest.raises(IndexError):
            loaded[len(rows)]


def test_a_misspelt_name_gets_the_right_one(event_dataset):
    with pytest.raises(lpc.UsageError, match="did you mean 'lines'"):
        lpc.load_dataset(event_dataset, "line")
    with pytest.raises(lpc.UsageError, match="did you mean 'text'"):
        lpc.load_dataset(event_dataset, "lines", columns=["txt"])
    assert len(lpc.load_dataset(event_dataset, "frames")) == 0
