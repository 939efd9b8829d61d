"""Headless Chromium, kept from contacting anything but the pages that it is given."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains

from tests.support import until

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --autoplay-policy=no-user-gesture-required "
    "--mute-audio --window-size=1400,900"
)


@contextmanager
def chromium(downloads):
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    for flag in (
        *FLAGS.split(),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *as_root,
    ):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


def select(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    """Also of what is scrolled out of view, but not of what is hidden."""
    script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
    return browser.execute_script(f"{script}.map(e => e.textContent)", selector)


def click(browser, selector, place=0):
    element = select(browser, selector)[place]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def watch(browser, index, place=0):
    browser.get(index if "://" in str(index) else f"file://{index}")
    click(browser, "a.entry", place)
    until(lambda: browser.execute_script("return isReady"), 20)


def time_in(browser):
    return browser.execute_script("return Number(player.currentTime.toFixed(2))")


def go_to(browser, time):
    browser.execute_script("seek(arguments[0])", time)
    until(lambda: browser.execute_script("return shown === player.currentTime"), 20)


def resize(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def boxes(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
    return browser.execute_script(f"{script}.map(e => e.getBoundingClientRect())", selector)


def fits_its_width(browser):
    return browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def downloaded(browser, selector, folder, place=0):
    """Clicks, and gives the file that is saved."""
    before = set(folder.iterdir())
    click(browser, selector, place)

    def saved():
        new = set(folder.iterdir()) - before
        return [file for file in new if file.suffix in (".srt", ".json") and file.stat().st_size]

    return until(saved, 20)[0]
