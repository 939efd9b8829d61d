import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ingest nowhere out", "does not exist"),
        ("ingest \x1b[2J. out", r"\x1b[2J."),
        ("ingest . out --fsp 2", "did you mean 'fps'"),
        ("ingest . out --fps -1", "fps = '-1'"),
        ("ingest .", "DATASET"),
        ("train . out --model frame-cn", "did you mean 'frame-cnn'"),
        ("run . out --epoch 3", "did you mean 'epochs'"),
        ("status .", "is not an lpc dataset"),
        ("evaluate . .", "is not an lpc"),
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(
    command, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


def test_status_imports_neither_ray_nor_torch(dataset):
    code = "import sys, lpc.cli; lpc.cli.main('status')\n"
    code += "assert not {'ray', 'torch'} & set(sys.modules)"
    assert b"8 sources" in subprocess.check_output([sys.executable, "-c", code, dataset])
