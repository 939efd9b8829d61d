import socket

import duckdb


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
