import base64
import re
from datetime import UTC, datetime

import pytest

import lpc
from lpc.outputs.labels import LOWER_IS_BETTER, metric_label
from tests.browser import boxes, fits_its_width, resize, select, texts


def open_on_a_phone(browser, report):
    """Checks what every report has, and gives its verdict."""
    resize(browser, 390, 844)
    browser.get(f"file://{report}")
    assert fits_its_width(browser) and len(texts(browser, ".terms dd")) >= 3
    assert f"{datetime.now(UTC):%B %Y}" in select(browser, "body")[0].text
    for card in select(browser, ".card:has(table)"):
        browser.execute_script("arguments[0].scrollLeft = 1000", card)
    assert all(0 <= box["left"] < box["right"] < 200 for box in boxes(browser, "tbody th"))
    for plot in select(browser, ".plot"):
        svg = base64.b64decode(plot.get_attribute("src").partition(",")[2]).decode()
        points = float(re.search(r'width="([\d.]+)pt"', svg)[1])
        assert 10 * plot.size["width"] / points >= 11  # the labels' size in pixels
    return texts(browser, "h1 + .verdict")[0]


def test_an_evaluation_has_a_verdict_its_terms_and_the_best_figures(
    browser, trained, dataset, tmp_path
):
    result = lpc.evaluate(trained, dataset, out=tmp_path)
    assert "a random line" in open_on_a_phone(browser, result.report)
    rows, terms = result.evaluation.rows, texts(browser, ".terms dt")
    assert {"random line", *map(metric_label, result.evaluation.metrics)} < set(terms)
    assert texts(browser, "thead th")[1] == "frame-cnn"
    for number, metric in enumerate(result.evaluation.metrics, 1):
        best = (min if metric in LOWER_IS_BETTER else max)(r[metric].value for r in rows.values())
        marked = texts(browser, f"tbody tr:nth-child({number}) .best")
        assert marked and all(cell.startswith(f"{best:.3f}") for cell in marked)


def test_an_evaluation_of_a_cast_explains_every_term(browser, event_dataset, tmp_path):
    lpc.train(event_dataset, tmp_path, model="narrator")
    result = lpc.evaluate(tmp_path, event_dataset)
    assert "shuffled" in open_on_a_phone(browser, result.report)
    explained = len(result.evaluation.metrics) + len(result.evaluation.baselines)
    assert len(texts(browser, ".terms dt")) == explained


def test_nearest_lines_show_the_score_that_ranks_them(pirate_dataset, tmp_path):
    lpc.train(pirate_dataset, tmp_path, model="frame-matcher")
    for example in lpc.evaluate(tmp_path, pirate_dataset, split="all").evaluation.examples:
        scores = [score for _, score in example["nearest"]]
        assert len(scores) > 1 and scores == pytest.approx(sorted(scores, reverse=True), abs=1e-4)


def test_a_clustering_says_that_k_was_given_and_adds_up(browser, dataset, tmp_path):
    result = lpc.cluster(dataset, tmp_path, k=8)
    assert "K = 8 was given, and the clusters are distinct" in open_on_a_phone(
        browser, result.report
    )
    sizes = re.findall(r"· (\d+) frames", " ".join(texts(browser, "figcaption small")))
    assert f"hold all {sum(map(int, sizes))}." in select(browser, "body")[0].text


def test_a_leaderboard_names_its_best_trial(browser, ray_cluster, dataset, tmp_path):
    result = lpc.tune(dataset, tmp_path, preset="tiny", trials=2, epochs=1)
    assert f"Trial {result.trials[0].number} is the best" in open_on_a_phone(browser, result.report)
    assert len(select(browser, "td.best")) == 1
