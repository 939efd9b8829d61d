"""How quickly a review page opens and follows a seek, for three hours with three tracks."""

import tempfile
from pathlib import Path

import lpc
from benchmarks.footage import archive
from benchmarks.measure import print_table
from lpc.files.location import Location
from lpc.outputs.commentary import write_commentary
from lpc.records import Comment
from lpc.storage.receipts import Subject
from tests.browser import chromium

MINUTES, TRACKS, LINE_SECONDS = 180, 3, 3
# Each seek's work, up to the frame that shows it.
SEEKS = """
const done = arguments[0];
(async () => {
  const times = [];
  for (let n = 1; n <= 20; n++) {
    const started = performance.now();
    for (const follow of followers) follow((n * 7919) % data.duration);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    times.push(performance.now() - started);
  }
  done(times.sort((a, b) => a - b));
})();
"""


def main() -> None:
    (video,) = archive("h264", MINUTES).iterdir()
    starts = range(0, MINUTES * 60, LINE_SECONDS)
    comments = [
        Comment(at, at + 2, f"This is generated line {at}.", [{"time": at, "score": 1}])
        for at in starts
    ]
    with tempfile.TemporaryDirectory() as scratch, chromium(scratch) as browser:
        runs = [Location.of(scratch) / f"run-{number}" for number in range(TRACKS)]
        for run in runs:
            write_commentary(run, video.stem, comments, Subject(str(video)))
        browser.get(Path(lpc.review(video, f"{scratch}/out", run=runs).index).as_uri())
        browser.find_element("css selector", "a.entry").click()
        seeks = browser.execute_async_script(SEEKS)
        opened = browser.execute_script(
            "return performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
        )
    row = [TRACKS * len(comments), *(f"{ms:.0f}" for ms in (opened, seeks[10], seeks[-1]))]
    print_table(["Lines", "Milliseconds to open", "Median seek", "Slowest seek"], [row])


if __name__ == "__main__":
    main()
