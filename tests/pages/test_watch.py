import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import lpc
from tests.browser import (
    boxes,
    click,
    fits_its_width,
    go_to,
    press,
    resize,
    select,
    texts,
    time_in,
    watch,
)
from tests.footage import ffmpeg, write_srt
from tests.logs import details, kill, save, timeline
from tests.pages.systems import MARKUP, NAME
from tests.support import touch, until


def test_play_seek_compare_and_keep_the_place(browser, archive, review):
    assert not review().problems
    watch(browser, shutil.move(archive / "out", archive / "moved") / "index.html")
    assert texts(browser, "h1") == [NAME] and browser.title == f"{NAME} · lpc"
    assert texts(browser, ".track h2") == ["first", "second", "human"]
    assert len({box["top"] for box in boxes(browser, ".track")}) == 1
    press(browser, " ")
    in_step = [f"{MARKUP} first", f"{MARKUP} second", "A <marquee> tag."]
    until(lambda: texts(browser, ".now span") == in_step, 20)
    press(browser, " ")
    assert not select(browser, "img, b, marquee, i")

    click(browser, ".line", 3)
    last = [f"The {name} one's last words." for name in ("first", "second")]
    until(lambda: texts(browser, ".now span") == last, 20)
    browser.refresh()
    until(lambda: time_in(browser) == 30, 20)
    click(browser, ".line")
    (evidence,) = texts(browser, "#evidence")
    assert "score of 3.25" in evidence and MARKUP in evidence
    click(browser, "#evidence li")
    assert time_in(browser) == 2.5
    resize(browser, 390, 844)
    assert fits_its_width(browser)


def test_a_scrolled_column_stays_and_a_long_time_is_apart_from_its_words(browser, tmp_path):
    touch(tmp_path, "in/game.jsonl", text='{"time": 4500, "type": "shot", "actor": "Ada"}')
    (tmp_path / "mine").mkdir()
    write_srt(tmp_path / "mine/game.srt", [(t, t + 1, f"Line at {t}.") for t in range(4300, 4500)])
    watch(browser, lpc.review(tmp_path / "in", tmp_path / "out", run=tmp_path / "mine").index)
    go_to(browser, 4366)
    (stamp, words), (column,) = boxes(browser, ".line.now > *"), select(browser, ".lines")
    assert texts(browser, ".now time") == ["1:12:46"] and stamp["right"] + 4 < words["left"]

    click(browser, "#play")
    ActionChains(browser).scroll_from_origin(ScrollOrigin.from_element(column), 0, 1500).perform()
    time.sleep(0.5)
    left_at = column.get_property("scrollTop")
    until(lambda: time_in(browser) > 4369, 20)
    assert column.get_property("scrollTop") == left_at
    go_to(browser, 4300)
    until(lambda: column.get_property("scrollTop") < 100, 20)


def test_a_plain_server_can_seek(browser, archive, review):
    review()
    handler = partial(SimpleHTTPRequestHandler, directory=archive / "out")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        watch(browser, f"http://127.0.0.1:{server.server_port}/index.html")
        click(browser, ".line", 1)
        until(lambda: browser.execute_script("return video.readyState > 1 && !video.seeking"), 20)
        server.shutdown()
    assert time_in(browser) == 30 and texts(browser, "#alert") == []


def test_from_a_bucket_by_shared_links(browser, archive, bucket):
    shared = lpc.review(archive / "in", f"{bucket}/review", run=archive / "first", share_hours=1)
    assert "Signature=" in shared.index and "testing-secret" not in shared.index
    watch(browser, shared.index)
    click(browser, ".line", 1)
    until(lambda: browser.execute_script("return video.readyState > 1 && !video.seeking"), 20)
    assert time_in(browser) == 30


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "mpeg4"), ("a.ts", "copy"), ("a.mkv", "libx265")]
)
def test_a_video_that_browsers_cannot_play_is_converted(browser, sample, tmp_path, name, codec):
    sound = "-f", "lavfi", "-i", "sine", "-c:a", "ac3"
    ffmpeg("-i", sample / "walk-01.mp4", *sound, "-t", 4, "-c:v", codec, tmp_path / name)
    touch(tmp_path, "mine/a.srt", text="")
    watch(browser, lpc.review(tmp_path / name, tmp_path / "out", run=tmp_path / "mine").index)
    with av.open(str(tmp_path / name)) as container:
        stated = container.duration / av.time_base
    width, seconds = browser.execute_script("return [video.videoWidth, video.duration]")
    assert width > 100 and seconds == pytest.approx(stated, abs=0.3)


def test_a_folder_of_frames_plays(browser, sample, tmp_path):
    (tmp_path / "ep").mkdir()
    ffmpeg("-i", sample / "walk-01.mp4", "-vf", "fps=0.1", tmp_path / "ep/%d.jpg")
    touch(tmp_path, "mine/ep.srt", text="1\n00:00:01,000 --> 00:00:02,000\nLook.\n")
    watch(browser, lpc.review(tmp_path / "ep", tmp_path / "out", run=tmp_path / "mine").index)
    until(lambda: select(browser, "#still")[0].get_property("naturalWidth") > 100, 20)


def test_two_models_in_one_folder_go_by_their_names(browser, archive, trained):
    save(archive / "in", timeline=timeline([kill(30, 1, 6)]), match=details())
    lpc.commentate(archive / "in/timeline.json", archive / "commentary")
    lpc.commentate(archive / f"in/{NAME}.mp4", archive / "commentary", run=trained)
    result = lpc.review(archive / "in", archive / "out", run=archive / "commentary")
    browser.get(f"file://{result.index}")
    names = texts(browser, ".source .pair > :first-child")
    assert names == ["frame-cnn (commentary)", "human", "narrator (commentary)"]


def test_subtitles_of_any_origin_are_shown_and_a_lack_is_told(browser, archive, review):
    touch(archive, f"other/{NAME}.en.srt", text="1\n00:00:03,000 --> 00:00:05,000\nFrom elsewhere.")
    touch(archive, "unrelated/another.srt", text="")
    (archive / "empty").mkdir()
    edited = archive / f"first/{NAME}.srt"
    edited.write_text(edited.read_text().replace("last words", "corrected words"))
    result = review("first", "other", "unrelated", "empty")
    assert [note.split()[0] for note in result.notes] == ["unrelated", "empty"]
    assert f"empty has nothing for {NAME}.mp4" in str(result)
    watch(browser, result.index)
    assert texts(browser, ".track h2") == ["first", "other", "human"]
    assert {"The first one's corrected words.", "From elsewhere."} < set(
        texts(browser, ".line span")
    )
    lacking = [f"{name} has nothing for this source." for name in ("unrelated", "empty")]
    assert texts(browser, ".absent") == lacking
    with pytest.raises(lpc.UsageError, match="empty has nothing for"):
        review("empty")


@pytest.mark.parametrize("given", ["in", "in/events.json"])
def test_subtitles_that_no_log_is_named_after_are_told(tmp_path, given):
    save(tmp_path / "in", events=timeline([kill(30, 1, 6)]))
    write_srt(tmp_path / "in/half1.srt", [(1, 3, "And we are under way.")])
    assert "half1.srt is not shown" in str(lpc.review(tmp_path / given, tmp_path / "out"))


def test_earlier_pages_stay_listed(browser, archive, review):
    review()
    save(archive / "later", timeline=timeline([kill(30, 1, 6)]), match=details())
    lpc.review(archive / "later", archive / "out")
    touch(archive, "bad/game.json", text='{"frameInterval": 60000, "frames": [')
    failed = lpc.review(archive / "bad", archive / "out")
    assert failed.exit_status == 1
    watch(browser, failed.index)
    browser.back()
    assert texts(browser, ".source strong") == [NAME, "AAA v ZZZ"]
