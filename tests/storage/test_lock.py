import time

import pytest

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.storage import lock


@pytest.fixture(params=["local", pytest.param("s3", marks=pytest.mark.slow)])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.3)
    on_s3 = request.param == "s3"
    return Location.of(
        f"{request.getfixturevalue('bucket')}/{tmp_path.name}" if on_s3 else tmp_path
    )


def test_a_second_job_is_refused_until_the_first_is_done(folder):
    with (
        lock.exclusively(folder),
        pytest.raises(LpcError, match="another job"),
        lock.exclusively(folder),
    ):
        pass
    with lock.exclusively(folder):
        assert (folder / ".lock").exists()


def test_a_dead_jobs_lock_is_taken_over(folder):
    (folder / ".lock").write_bytes(b"left behind")
    with (
        lock.exclusively(folder),
        pytest.raises(LpcError, match="another job"),
        lock.exclusively(folder),
    ):
        pass


def test_a_bucket_that_cannot_be_written_is_reported(bucket):
    with (
        pytest.raises(LpcError, match="cannot write and delete in s3://absent/x"),
        lock.exclusively(Location.of("s3://absent/x")),
    ):
        pass


def test_a_job_that_was_taken_for_dead_writes_no_more(bucket, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.1)
    folder = Location.of(f"{bucket}/paused")
    with lock.exclusively(folder) as check:
        check()
        (folder / ".lock").write_bytes(b"another job")
        time.sleep(0.5)
        with pytest.raises(LpcError, match="another job"):
            check()
    assert (folder / ".lock").read_bytes() == b"another job"
