"""Runs Minetest on a virtual screen and photographs it one pose at a time.

Waiting for each pose to appear, instead of filming in real time, keeps the footage smooth and the
captions exact however slowly the machine renders.
"""

import json
import mmap
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

HERE = Path(__file__).parent
WIDTH, HEIGHT = 480, 270
# The mod draws its marker in the right margin, which the encoder crops off.
MARGIN = 4
SCREEN_WIDTH = WIDTH + 2 * MARGIN
FRAME_BYTES = SCREEN_WIDTH * HEIGHT * 4
TIMEOUT_SECONDS = 600


class Game:
    """A running game whose camera the mod poses on request."""

    def __init__(
        self, world: Path, screen: mmap.mmap, processes: list[subprocess.Popen[bytes]]
    ) -> None:
        self._world = world
        self._screen = screen
        self._processes = processes
        self._tick = 0
        # The screen is an XWD file: a header, a colour table, then BGRX pixels.
        header = struct.unpack_from(">20I", screen)
        self._pixels = header[0] + 12 * header[19]

    def photograph(self, kind: str, progress: float) -> tuple[bytes, list[str]]:
        """Return the pixels and the nodes in view at `progress` (0 to 1) through a scene."""
        self._tick += 1
        draft = self._world / "request.tmp"
        draft.write_text(f"{self._tick} {kind} {progress}")
        draft.replace(self._world / "request.txt")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self._marker_shows_tick():
            if time.monotonic() > deadline or any(p.poll() is not None for p in self._processes):
                raise RuntimeError(f"Minetest did not show the {kind} scene")
            time.sleep(0.003)
        pixels = self._screen[self._pixels : self._pixels + FRAME_BYTES]
        return pixels, json.loads((self._world / "state.json").read_text())["in_view"]

    def _marker_shows_tick(self) -> bool:
        # The last row is drawn last, so a marker there means that the frame is whole.
        at = self._pixels + FRAME_BYTES - 8
        lit = [value > 127 for value in self._screen[at : at + 3]]
        return lit == [channel == self._tick % 3 for channel in range(3)]


@contextmanager
def launch(seed: int) -> Iterator[Game]:
    """Start a screen, a server and a client on a new world, and stop them afterwards."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        world = home / "world"
        shutil.copytree(HERE / "mod", world / "worldmods" / "tour")
        config = home / "minetest.conf"
        config.write_text(
            (HERE / "minetest.conf").read_text()
            + f"fixed_map_seed = {seed}\nscreen_w = {SCREEN_WIDTH}\nscreen_h = {HEIGHT}\n"
        )
        env = {"HOME": str(home), "PATH": f"{os.environ['PATH']}:/usr/games", "LP_NUM_THREADS": "0"}
        processes: list[subprocess.Popen[bytes]] = []

        def start(*command: str | Path, stdout: int = subprocess.DEVNULL) -> None:
            process = stack.enter_context(subprocess.Popen(command, env=env, stdout=stdout))
            stack.callback(process.terminate)
            processes.append(process)

        start(
            *("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-fbdir", home),
            *("-screen", "0", f"{SCREEN_WIDTH}x{HEIGHT}x24"),
            stdout=subprocess.PIPE,
        )
        assert processes[0].stdout is not None
        env["DISPLAY"] = f":{int(processes[0].stdout.readline())}"
        common = ("--config", config, "--port", str(_free_port()))
        start("minetestserver", *common, "--world", world, "--gameid", "minetest")
        start("minetest", *common, "--address", "127.0.0.1", "--name", "walker", "--go")
        file = stack.enter_context((home / "Xvfb_screen0").open("rb"))
        screen = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        yield Game(world, screen, processes)


def _free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
