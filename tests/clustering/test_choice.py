import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from benchmarks.planted import planted_dataset
from lpc.clustering.choice import Choice, candidates
from lpc.clustering.fitting import in_turn
from lpc.clustering.kmedoids import distance_matrix, distortion_ratios, silhouette
from lpc.clustering.sample import draw_sample
from lpc.settings import ClusterSettings


def chosen(dataset, **flags):
    settings = ClusterSettings(**flags)
    sample = draw_sample(dataset, dataset.sources(), settings)
    return Choice(
        sample, in_turn(distance_matrix(sample.points), candidates(sample, settings), 0), False
    )


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("planted", range(2, 13))
def test_the_planted_k_is_found(tmp_path, planted, seed):
    summary = chosen(planted_dataset(tmp_path, planted, seed=seed)).summary()
    assert (summary["k"], summary["structure"]) == (planted, "clear")


def test_no_structure_is_reported_as_weak(tmp_path):
    assert chosen(planted_dataset(tmp_path, 1)).summary()["structure"] == "weak"


def test_the_halves_weigh_the_same_unless_told_not_to(tmp_path):
    dataset = planted_dataset(tmp_path, 4)
    for balance, least, most in ((True, 0.999, 1.001), (False, 100, np.inf)):
        image, sentence = np.hsplit(chosen(dataset, balance=balance, max_k=2).sample.points, [64])
        assert least < image.var(0).sum() / sentence.var(0).sum() < most


def test_a_sample_is_drawn_from_every_part_and_keeps_its_places(tmp_path):
    dataset = planted_dataset(tmp_path, 3, frames=600)
    sample = draw_sample(
        dataset, dataset.sources(), ClusterSettings(sample_size=200, balance=False)
    )
    assert len(set(sample.places)) == len(sample.points) == 200
    assert len({(source.name, time // 300) for source, time in sample.places}) == 10
    source, time = sample.places[150]
    stored = dataset.read("frames", source)["embedding"][int(time)].as_py()
    assert sample.points[150, :64].tolist() == stored


def test_phams_ratio_by_hand():
    second = 1 - 3 / 8
    third = second + (1 - second) / 6
    assert distortion_ratios([8, 4, 0, 0], 2) == pytest.approx([1, 0.5 / second, 0 / third, 1])
    assert distortion_ratios([8, 4, 3], 2)[2] == pytest.approx(0.75 / third)


def test_the_silhouette_is_scikit_learns():
    random = np.random.default_rng(0)
    points, labels = (
        random.normal(size=(60, 5)).astype("f"),
        np.append(random.integers(3, size=59), 3),
    )
    assert silhouette(distance_matrix(points), labels) == pytest.approx(
        silhouette_score(points, labels), abs=1e-5
    )


def test_each_cluster_is_shown_by_its_medoids_frame(tmp_path):
    dataset = planted_dataset(tmp_path, 3, frames=600)
    choice = chosen(dataset, sample_size=200, max_k=4)
    shown = [(members[0]["source_id"], members[0]["time"]) for members in choice.moments(dataset)]
    places = [choice.sample.places[medoid] for medoid in choice.medoids]
    assert shown == [(source.source_id, time) for source, time in places]
