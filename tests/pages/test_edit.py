from selenium.webdriver import Keys

import lpc
from lpc.files.location import Location
from lpc.sources.subtitles.script import read_script
from tests.browser import click, downloaded, go_to, press, select, texts, watch
from tests.pages.systems import NAME, write_system

TYPED = "<b>Mine</b> & 1 --> 2"


def edit(browser, place):
    click(browser, ".line", place)
    click(browser, ".edit")


def fill(browser, selector, text):
    select(browser, selector)[0].send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)


def lines(browser):
    return list(
        zip(
            *(texts(browser, f".track:first-child .line {p}") for p in ("time", "span")),
            strict=True,
        )
    )


def test_correct_move_add_delete_reload_export_and_speak(browser, archive, review, downloads):
    watch(browser, review().index)
    edit(browser, 1)
    fill(browser, "#text", TYPED)
    fill(browser, "#start", "soon")
    assert select(browser, "#start:invalid") and lines(browser)[1][0] == "0:30"
    fill(browser, "#start", "0:10,5")
    click(browser, "#done")
    go_to(browser, 20)
    click(browser, ".add")
    press(browser, "A new line, with spaces.")
    edit(browser, 0)
    click(browser, "#delete")
    click(browser, ".undo")
    assert len(lines(browser)) == 3
    edit(browser, 0)
    click(browser, "#delete")
    browser.refresh()
    assert lines(browser) == [("0:10", TYPED), ("0:20", "A new line, with spaces.")]
    assert not select(browser, "b")

    file = downloaded(browser, ".export", downloads)
    script = [(c.start, c.end, c.text) for c in read_script(Location.of(file))]
    assert script == [(10.5, 13.5, TYPED), (20, 23, "A new line, with spaces.")]
    assert lpc.voice(archive / f"in/{NAME}.mp4", file, archive / "voiced.mp4").lines == 2


def test_edits_outlast_a_new_version_and_can_be_discarded(browser, archive, review):
    watch(browser, review("first").index)
    edit(browser, 1)
    fill(browser, "#text", "My words.")
    write_system(archive, "first", "new words")
    watch(browser, review("first").index)
    assert texts(browser, ".track h2") == ["first", "human", "Your edits of an earlier first"]
    assert {"The first one's new words.", "My words."} < set(texts(browser, ".line span"))
    click(browser, ".reset", 2)
    browser.switch_to.alert.accept()
    browser.refresh()
    assert texts(browser, ".track h2") == ["first", "human"]
