"""`commentate` through a server, beside a bare client that sends the same requests all at once.

The server is a mock, which takes a fixed time over each request. Imports and loading are left out.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import openai

import lpc
from benchmarks.footage import captioned_archive, league_games
from benchmarks.measure import print_table
from lpc.settings import CommentateSettings
from tests.servers import fake_server

# A text model's and a vision model's, at a guess.
LOG_SECONDS, VIDEO_SECONDS = 0.5, 2.0
LINES = ["Oh, a furnace.", "I need more stone.", "Let me check the chest.", "What a dark cave!"]


def compare(name: str, model: str, source: Path, warm_up: Path, delay: float) -> list[object]:
    with fake_server() as server:
        commentator = lpc.load(model, writer="mock", writer_url=server.url)
        server.answer = lambda _: "\n".join(LINES)
        commentator(warm_up)
        server.answer = lambda _: time.sleep(delay) or "\n".join(LINES)
        server.requests.clear()
        started = time.perf_counter()
        commentator(source)
        ours, requests = time.perf_counter() - started, list(server.requests)
        client: Any = openai.OpenAI(base_url=server.url, api_key="none")
        started = time.perf_counter()
        with ThreadPoolExecutor(CommentateSettings().writer_requests) as pool:
            list(pool.map(lambda request: client.chat.completions.create(**request), requests))
        bare = time.perf_counter() - started
    return [name, delay, len(requests), f"{ours:.1f}", f"{bare:.1f}", f"{ours / bare:.2f}x"]


def main() -> None:
    game = max(league_games(1).iterdir(), key=lambda file: file.stat().st_size)
    video, short = (captioned_archive(seconds) / "video-1.mp4" for seconds in (120, 15))
    rows = [
        compare("A League game", "event-reworder", game, game, LOG_SECONDS),
        compare("2 min of video", "frame-writer", video, short, VIDEO_SECONDS),
    ]
    print_table(["", "Seconds a request", "Requests", "lpc", "Bare client", "Ratio"], rows)


if __name__ == "__main__":
    main()
