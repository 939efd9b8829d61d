import json
import shutil

import av
import pytest
from selenium.webdriver import ActionChains, Keys

import lpc
from lpc.files.location import Location
from lpc.outputs.commentary import write_commentary
from lpc.records import Comment
from lpc.storage.receipts import Subject
from tests.browser import chromium
from tests.footage import ffmpeg, write_srt
from tests.logs import details, kill, save, timeline, tower
from tests.support import until

MARKUP = '</script><img src=x onerror="document.title=1"> & <b>bold</b>'
NAME = "<i>ep #1 & 100%"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def started(downloads):
    with chromium(downloads) as browser:
        yield browser


@pytest.fixture
def browser(started):
    yield started
    started.execute_script("localStorage.clear()")
    assert [log for log in started.get_log("browser") if "favicon" not in log["message"]] == []


@pytest.fixture(scope="module")
def archive(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "in").mkdir()
    video = shutil.copy(sample / "walk-01.mp4", folder / f"in/{NAME}.mp4")
    write_srt(folder / f"in/{NAME}.srt", [(1, 4, "A &lt;marquee&gt; tag."), (22, 24, "Later on.")])
    for system in ("first", "second"):
        comments = [
            Comment(2, 5, f"{MARKUP} {system}", [{"time": 2.5, "score": 3.25}]),
            Comment(30, 33, f"The {system} one's last words."),
        ]
        write_commentary(Location.of(folder / system), NAME, comments, Subject(str(video)))
    return folder


@pytest.fixture(scope="module")
def index(archive):
    result = lpc.review(
        archive / "in", archive / "made", run=[archive / "first", archive / "second"]
    )
    assert not result.problems
    return shutil.move(archive / "made", archive / "moved") / "index.html"


def select(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    return [element.text for element in select(browser, selector)]


def open_first(browser, url):
    browser.get(url)
    select(browser, "a.entry")[0].click()
    until(lambda: browser.execute_script("return !video || video.readyState > 0"), 20)


def time_in(browser):
    return browser.execute_script("return Number(player.currentTime.toFixed(2))")


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def test_play_seek_and_compare(browser, index):
    open_first(browser, index.as_uri())
    assert texts(browser, "h1") == [NAME] and browser.title == f"{NAME} · lpc"
    assert texts(browser, ".track h2") == ["first", "second", "human"]
    press(browser, " ")
    in_step = [f"{MARKUP} first", f"{MARKUP} second", "A <marquee> tag."]
    until(lambda: texts(browser, ".now span") == in_step, 20)
    press(browser, " ")
    assert not select(browser, "img, b, marquee, i")

    select(browser, ".line")[3].click()
    until(
        lambda: (
            texts(browser, ".now span")
            == [f"The {n} one's last words." for n in ("first", "second")]
        ),
        20,
    )
    assert time_in(browser) == 30
    select(browser, ".line")[0].click()
    assert (
        "score of 3.25" in texts(browser, "#evidence")[0]
        and MARKUP in texts(browser, "#evidence")[0]
    )
    select(browser, "#evidence li")[0].click()
    assert time_in(browser) == 2.5


def test_rate_blind_by_keyboard_and_export(
    browser, index, downloads, trained, dataset, tmp_path, command
):
    by_text = {"first": "5", "second": "2"}
    orders = set()
    for seed, rater in enumerate(("ada", "bo", "cy")):
        open_first(browser, index.as_uri())
        browser.execute_script(f"localStorage.clear(); localStorage['lpc:seed'] = {seed}")
        browser.refresh()
        select(browser, "#rate")[0].click()
        assert not select(browser, "#tracks")[0].is_displayed()
        assert texts(browser, "#candidates small") == [f"Commentary {letter}" for letter in "ABC"]
        for _ in range(2):
            shown = texts(browser, "#candidates p")
            scores = [next((n for word, n in by_text.items() if word in t), "4") for t in shown]
            orders.add(tuple(scores))
            press(browser, "1", Keys.ARROW_UP, scores[0] * 3)  # a slip, put right
            browser.refresh()
            assert texts(browser, "#candidates p") == shown
            assert texts(browser, "#candidates [aria-pressed=true]") == [scores[0]] * 3
            press(browser, *(score * 3 for score in scores[1:]))
        assert texts(browser, "#progress") == ["Passage 2 of 2, 2 rated"]
        select(browser, "#rater")[0].send_keys(rater)
        select(browser, "#export")[0].click()
        until((downloads / f"ratings-{rater}.json").exists, 20)
    assert len(orders) > 2

    arguments = trained, dataset, "--out", tmp_path, "--json", "--ratings"
    status, out, _ = command("evaluate", *arguments, downloads, downloads / "ratings-bo.json")
    ratings = json.loads(out)["ratings"]
    assert (status, ratings["raters"], ratings["scores"]) == (0, 3, 3 * 2 * 3 * 3)
    means = {system: row["fluency"]["value"] for system, row in ratings["systems"].items()}
    assert means == {"first": 5, "second": 2, "human": 4}
    assert ratings["agreement"] == {"correctness": 1, "fluency": 1, "strategic_depth": 1}
    assert "Krippendorff" in (tmp_path / "test.html").read_text()
    status, _, err = command("evaluate", *arguments, trained / "run.json")
    assert status == 2 and "is not an export of ratings" in err


def test_a_match_has_a_timeline_and_a_clock_of_its_own(browser, tmp_path):
    events = [kill(30, 1, 6), kill(100, 7, 2), tower(170, 1, 200)]
    save(tmp_path / "in", timeline=timeline(events, [0, 500, -900, 2000]), match=details())
    open_first(browser, f"file://{lpc.review(tmp_path / 'in', tmp_path / 'out').index}")
    assert len(select(browser, ".mark")) == 3 and texts(browser, "#curve-label") == [
        "Lead in gold, at most 2,000"
    ]
    next(
        line for line in select(browser, ".line") if "Olive" in line.text and "Birch" in line.text
    ).click()
    until(lambda: "Olive" in "".join(texts(browser, "#latest")), 20)
    assert "CHAMPION_KILL, ZZZ Olive, AAA Birch" in texts(browser, "#evidence")[0]
    before = time_in(browser)
    select(browser, "#play")[0].click()
    until(lambda: time_in(browser) > before + 0.5, 20)


def test_from_a_bucket_by_shared_links(browser, archive, bucket):
    shared = lpc.review(archive / "in", f"{bucket}/review", run=archive / "first", share_hours=1)
    assert "Signature=" in shared.index and "testing-secret" not in shared.index
    open_first(browser, shared.index)
    select(browser, ".line")[1].click()
    until(lambda: browser.execute_script("return video.readyState > 1 && !video.seeking"), 20)
    assert time_in(browser) == 30


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "mpeg4"), ("a.ts", "copy"), ("a.mkv", "libx265")]
)
def test_a_video_that_browsers_cannot_play_is_converted(
    browser, sample, trained, tmp_path, name, codec
):
    sound = "-f", "lavfi", "-i", "sine", "-c:a", "ac3"
    ffmpeg("-i", sample / "walk-01.mp4", *sound, "-t", 4, "-c:v", codec, tmp_path / name)
    open_first(
        browser, f"file://{lpc.review(tmp_path / name, tmp_path / 'out', run=trained).index}"
    )
    with av.open(str(tmp_path / name)) as container:
        stated = container.duration / av.time_base
    width, seconds = browser.execute_script("return [video.videoWidth, video.duration]")
    assert width > 100 and seconds == pytest.approx(stated, abs=0.3)
