import json
import shutil

import pytest
from selenium.webdriver import Keys

import lpc
from lpc.files.location import Location
from lpc.outputs.review.ratings import read_ratings
from tests.browser import boxes, click, downloaded, fits_its_width, press, resize, select, texts
from tests.pages.systems import write_system
from tests.support import until

SCORES = {"first": "5", "second": "2", "third": "1"}


def begin(browser, index, name=None):
    browser.get(f"file://{index}")
    click(browser, "a.rate")
    if name:
        if texts(browser, "#leave"):
            click(browser, "#leave")
        select(browser, "#rater")[0].send_keys(name, Keys.ENTER)


def score_of(words, scores=SCORES):
    return next((score for word, score in scores.items() if word in words), "4")


def score_all(browser, scores=SCORES):
    order = []
    while shown := texts(browser, ".words"):
        order += shown
        press(browser, score_of(shown[0], scores) * 3)
    return order


def means(*files):
    ratings = read_ratings(map(Location.of, files))
    return ratings, {name: row["fluency"].value for name, row in ratings.systems.items()}


def test_rate_blind_by_keyboard_and_export(
    browser, review, downloads, trained, dataset, tmp_path, command
):
    index, orders, folder = review().index, set(), tmp_path / "ratings"
    folder.mkdir()
    for rater in ("ada", "bo", "cy"):
        begin(browser, index, rater)
        (shown,), page = texts(browser, ".words"), select(browser, "body")[0].text
        assert "1 worst, 5 best" in page and browser.execute_script("return video.muted")
        assert not any(name in page.replace(shown, "") for name in ("first", "second", "human"))
        press(browser, "1", Keys.ARROW_UP, score_of(shown))  # a slip, put right
        browser.refresh()
        assert texts(browser, ".words") == [shown]
        assert texts(browser, ".answers [aria-pressed=true]") == [score_of(shown)]
        press(browser, score_of(shown) * 2)
        orders.add((shown, *score_all(browser)))
        assert "finished" in texts(browser, "#finished")[0]
        shutil.move(downloaded(browser, "#export", downloads), folder)
    assert len(orders) == 3

    arguments = trained, dataset, "--out", tmp_path / "report", "--json", "--ratings"
    status, out, _ = command("evaluate", *arguments, folder, folder / "ratings-bo.json")
    ratings = json.loads(out)["ratings"]
    assert (status, ratings["raters"], ratings["scores"]) == (0, 3, 3 * 2 * 3 * 3)
    fluency = {system: row["fluency"]["value"] for system, row in ratings["systems"].items()}
    assert fluency == {"first": 5, "second": 2, "human": 4}
    assert ratings["agreement"] == {"correctness": 1, "fluency": 1, "strategic_depth": 1}
    assert "Krippendorff" in (tmp_path / "report/test.html").read_text()
    status, _, err = command("evaluate", *arguments, trained / "run.json")
    assert status == 2 and "is not an export of ratings" in err


def test_a_held_key_answers_once_and_space_presses_a_button(browser, review):
    begin(browser, review().index, "ada")
    for is_repeat in [False] + [True] * 15:
        key = {"type": "keyDown", "key": "3", "text": "3", "autoRepeat": is_repeat}
        browser.execute_cdp_cmd("Input.dispatchKeyEvent", key)
    assert texts(browser, ".answers [aria-pressed=true]") == ["3"]
    select(browser, ".answers button")[9].send_keys(" ")
    assert texts(browser, ".answers [aria-pressed=true]") == ["3", "5"]
    assert select(browser, "#rater")[0].get_property("value") == "ada"


def test_versions_stay_apart_and_a_new_system_hides_nothing(browser, archive, review, downloads):
    begin(browser, review().index, "ada")
    score_all(browser)
    before = downloaded(browser, "#export", downloads)
    write_system(archive, "first", "new words")
    write_system(archive, "third")
    begin(browser, review("first", "second", "third").index)
    click(browser, "#scoring")
    assert texts(browser, "#progress")[0].endswith("of 8, 5 rated")
    assert texts(browser, "#kept")[0].startswith("3 of your answers")
    assert len(score_all(browser, SCORES | {"first": "3"})) == 3
    after = downloaded(browser, "#export", downloads)
    for files in ([after], [before, after]):
        ratings, fluency = means(*files)
        (earlier,) = (name for name in fluency if name.startswith("first, as of"))
        assert fluency == {"first": 4, earlier: 5, "second": 2, "third": 1, "human": 4}
        assert (ratings.raters, ratings.scores) == (1, 27)


def test_each_score_keeps_its_rater(browser, review, downloads):
    one, other = review().index, review("first", out="other").index
    begin(browser, other, "ada")
    press(browser, "555")
    begin(browser, one, "ada")
    press(browser, "444")
    files = [downloaded(browser, "#export", downloads)]
    press(browser, Keys.ARROW_LEFT, "2")
    files.append(downloaded(browser, "#export", downloads))
    begin(browser, one, "Bo")
    assert texts(browser, "#progress") == ["1 of 6, 0 rated"]
    press(browser, "111")
    files.append(downloaded(browser, "#export", downloads))
    ratings, _ = means(*files)
    assert (ratings.raters, ratings.scores) == (2, 6)

    begin(browser, other)
    kept = json.loads(downloaded(browser, "#export", downloads).read_text())
    assert (kept["rater"], [rating["score"] for rating in kept["ratings"]]) == ("ada", [5, 5, 5])
    begin(browser, one, " ADA ")
    assert texts(browser, "#progress")[0].endswith("1 rated")


def test_a_choice_between_two(browser, review, downloads):
    index, files, sides = review().index, [], set()
    for rater in ("ada", "bo"):
        begin(browser, index, rater)
        click(browser, "#choosing")
        while pair := texts(browser, ".words span"):
            a, b = map(score_of, pair)
            sides.add((a, b))
            press(browser, "3" if {a, b} == {"4", "2"} else "1" if a > b else "2")
        files.append(downloaded(browser, "#export", downloads))
    ratings, _ = means(*files, files[0])
    assert any((b, a) in sides for a, b in sides) and ratings.choices == 2 * 2 * 3
    shares = {(p.system, p.other): p.share.value for p in ratings.preferences}
    assert shares == {("first", "human"): 1, ("first", "second"): 1, ("human", "second"): 0.5}
    assert "not separated" in ratings.preferences[0].verdict  # two passages prove nothing


@pytest.mark.parametrize("mode", ["#scoring", "#choosing"])
def test_on_a_phone_the_video_and_the_words_are_in_view(browser, review, mode):
    resize(browser, 390, 664)
    begin(browser, review().index, "ada")
    click(browser, mode)
    until(lambda: browser.execute_script("return video.currentTime > 0"), 20)
    browser.execute_script("scrollTo(0, 0)")
    assert fits_its_width(browser)
    assert all(
        b["top"] >= 0 and b["bottom"] <= 664 for b in boxes(browser, "video, .words, .answers")
    )
    assert all(min(box["width"], box["height"]) >= 44 for box in boxes(browser, "button"))


def test_a_football_log_lists_the_events_that_are_spoken_of(browser, real_data, tmp_path):
    log = real_data / "football/3754208/events.json"
    begin(browser, lpc.review(log, tmp_path, period=1).index, "ada")
    players = {
        p["player_name"].split()[-1]
        for t in json.loads((log.parent / "lineups.json").read_text())
        for p in t["lineup"]
    }
    passages = named = listed = 0
    while shown := texts(browser, ".words"):
        events = " ".join(texts(browser, "#events span"))
        spoken = [name for name in players if name in shown[0]]
        named, listed = named + len(spoken), listed + sum(name in events for name in spoken)
        passages += 1
        assert "nothing here" not in events
        press(browser, "333")
    assert passages > 15 and listed >= 0.9 * named > 15


def test_an_export_of_the_first_release_is_read(tmp_path):
    given = {"source": "a", "start": 0, "system": "run", "text": "Hi.", "criterion": "fluency"}
    for name, rater in (("one", "rater 1x"), ("again", "Ada")):
        export = {"rater": rater, "ratings": [given | {"score": 4, "at": 1}]}
        (tmp_path / f"{name}.json").write_text(json.dumps(export))
    ratings, fluency = means(tmp_path)
    assert (ratings.raters, ratings.scores, fluency) == (1, 1, {"run": 4})
