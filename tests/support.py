import socket
import time
from contextlib import suppress

import duckdb
import psutil

from lpc.files.location import Location

SPACES = {"image_space": "a", "text_space": "b"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def table(dataset, name):
    """A table as a user without lpc reads it."""
    query = duckdb.sql(
        "select * from read_parquet(?) order by all", params=[f"{dataset}/{name}/*.parquet"]
    )
    return query.to_arrow_table().to_pylist()


def touch(folder, *names, text="x"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def end_tree(process):
    """Kills a process that a test started, and all that it started, by their ids."""
    members = [process, *process.children(recursive=True)] if process.poll() is None else []
    for member in members:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


def upload(folder, uri):
    target = Location.of(uri)
    for file in Location.of(folder).files(recursive=True):
        file.copy_to(target / file.uri.removeprefix(f"{folder.resolve()}/"))
    return target


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)
    return found
