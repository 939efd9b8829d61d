import pytest

from lpc.errors import UsageError
from lpc.models.frames.clustered import ClusteredSettings
from lpc.models.frames.cnn import FrameCnnSettings
from lpc.settings import IngestSettings, resolve


def test_flags_beat_the_file_which_beats_the_preset(tmp_path):
    config = tmp_path / "lpc.toml"
    config.write_text("[ingest]\nfps = 2\n[train]\nepochs = 7\ndense-size = 9\n")
    chosen = resolve(FrameCnnSettings, "paper", config, {"dense-size": "5", "channels": "4,8"})
    assert (chosen.loss, chosen.epochs, chosen.dense_size, chosen.channels) == ("mse", 7, 5, [4, 8])
    assert resolve(IngestSettings, "paper", config).model_dump(include={"fps", "sampling"}) == {
        "fps": 2,
        "sampling": "exact",
    }


def test_the_clustered_model_reads_both_of_its_tables(tmp_path):
    (tmp_path / "lpc.toml").write_text("[cluster]\nk = 3\n[train]\nepochs = 7\n")
    chosen = resolve(ClusteredSettings, config=tmp_path / "lpc.toml")
    assert (chosen.k, chosen.epochs) == (3, 7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"flags": {"fsp": 1}}, "did you mean 'fps'"),
        ({"preset": "papers"}, "did you mean 'paper'"),
        ({"flags": {"fps": 0}}, "fps = 0"),
        ({"flags": {"fps": "nan"}}, "fps = 'nan'"),
        ({"config": "missing.toml"}, "cannot read the config"),
    ],
)
def test_a_wrong_setting_is_named(arguments, message):
    with pytest.raises(UsageError, match=message):
        resolve(IngestSettings, **arguments)
