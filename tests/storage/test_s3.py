"""S3 as it is on a bad day, by way of a proxy that throttles, drops connections and refuses."""

import http.client
import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pytest
from werkzeug.serving import DechunkedInput

import lpc
from lpc.files import s3
from lpc.files.location import Location
from lpc.records import Source, SourceRow
from lpc.settings import SamplingSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from lpc.storage.lock import exclusively
from lpc.storage.source_index import read_rows, write_rows
from tests.support import upload

CODES = {403: "AccessDenied", 503: "SlowDown"}


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            body = DechunkedInput(self.rfile).read()
            del self.headers["Transfer-Encoding"], self.headers["Content-Length"]
        self.server.seen.append((self.command, self.path, self.headers.get("Range")))
        self.server.signatures.append(self.headers.get("Authorization"))
        fault = self.server.fault(self.command, self.path)
        if fault in CODES:
            content = f"<Error><Code>{CODES[fault]}</Code></Error>".encode()
            status, headers = fault, [("Content-Length", str(len(content)))]
        else:
            store = http.client.HTTPConnection(self.server.store)
            sent = {key: value for key, value in self.headers.items() if key.lower() != "expect"}
            store.request(self.command, self.path, body, sent)
            answer = store.getresponse()
            status, headers, content = answer.status, answer.getheaders(), answer.read()
        self.close_connection = True
        if fault != "unanswered":
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    do_GET = do_PUT = do_HEAD = do_POST = do_DELETE = relay


def forget_settings():
    for cached in (s3._aws_settings, s3._region, s3._filesystem):
        cached.cache_clear()


@pytest.fixture
def proxy(bucket, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
    server.store = os.environ["AWS_ENDPOINT_URL"].removeprefix("http://")
    server.signatures = []
    server.seen, server.fault = [], lambda method, path: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
    forget_settings()
    yield server
    forget_settings()
    server.shutdown()


@pytest.fixture
def folder(bucket, tmp_path):
    return Location.of(f"{bucket}/{tmp_path.name}")


@pytest.fixture
def video(folder, sample):
    Location.of(sample / "walk-08.mp4").copy_to(folder / "in/walk.mp4")
    return folder / "in/walk.mp4"


def frames_of(file):
    recording = Recording(Source("video", file.uri, file.name), SamplingSettings())
    return list(recording.decode())


@pytest.mark.parametrize("fault", [503, "unanswered", "cut"])
def test_throttling_and_dropped_connections_are_retried(proxy, folder, video, sample, fault):
    tries = iter(range(10**6))
    proxy.fault = lambda method, path: None if next(tries) % 2 else fault
    assert frames_of(video) == frames_of(Location.of(sample / "walk-08.mp4"))
    assert all(asked for method, path, asked in proxy.seen if method == "GET" and "walk" in path)
    content = random.Random(0).randbytes(100_000)
    with exclusively(folder):
        (folder / "a").write_bytes(content)
        (folder / "a").copy_to(folder / "b")
        (folder / "a").delete()
    assert list(folder.files()) == [folder / "b"] and (folder / "b").read_bytes() == content


def test_an_outage_is_never_taken_for_a_damaged_video(proxy, video, monkeypatch):
    monkeypatch.setattr("lpc.sources.video.container.READ_SIZE", 30_000)
    frames_of(video)
    requests = sum(method == "GET" for method, _, _ in proxy.seen)
    for allowed in (0, requests // 2, requests - 1):
        left = iter(range(allowed, -(10**6), -1))
        proxy.fault = lambda method, _, left=left: method == "GET" and next(left) <= 0 and 403
        with pytest.raises(OSError, match="ACCESS_DENIED"):
            frames_of(video)


@pytest.mark.parametrize(
    ("method", "place", "message"),
    [
        ("PUT", "out", "cannot write and delete"),
        ("DELETE", "out", "cannot write and delete"),
        ("GET", "walk.mp4", "cannot read from s3://archive"),
    ],
)
def test_missing_rights_are_reported_before_any_work(
    proxy, folder, video, command, tiny_image_encoder, method, place, message
):
    proxy.fault = lambda asked, path: asked == method and place in path and 403
    arguments = video.parent, folder / "out", "--image-encoder", tiny_image_encoder
    status, _, err = command("ingest", *arguments)
    assert status == 1 and message in err and len(err.splitlines()) == 1


@pytest.mark.parametrize("profile", [None, "absent"])
def test_missing_credentials_are_one_line(proxy, folder, command, monkeypatch, profile):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    if profile:
        monkeypatch.setenv("AWS_PROFILE", profile)
    proxy.fault = lambda *_: 403
    status, _, err = command("status", folder)
    assert status == 1 and (profile or "no AWS credentials") in err and len(err.splitlines()) == 1


def test_a_listing_goes_past_a_thousand_keys(folder):
    client, names = boto3.client("s3"), {f"Ép {n} [a+b] 100%.mp4" for n in range(1010)}

    def put(name):
        client.put_object(Bucket="archive", Key=f"{folder.name}/{name}", Body=b"x")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, names))
    assert {source.name for source in discover(folder).sources} == names


def test_a_rerun_with_nothing_to_do_opens_no_source(proxy, ray_cluster, folder, sample):
    for file in sorted((sample.parent / "simulated-matches").glob("*.json"))[:4]:
        Location.of(file).copy_to(folder / "in" / file.name)
    read = lpc.ingest(folder / "in", folder / "dataset").sources
    proxy.seen.clear()
    assert lpc.ingest(folder / "in", folder / "dataset").skipped == len(read) > 0
    assert not [path for _, path, _ in proxy.seen if "/in/" in path and ".json" in path]


def test_the_other_commands(ray_cluster, folder, dataset, sample):
    stored = upload(dataset, (folder / "dataset").uri)
    assert lpc.cluster(stored, folder / "clusters", k=2).summary["k"] == 2
    tuned = lpc.tune(stored, folder / "search", model="frame-cnn", preset="tiny", trials=1)
    assert lpc.commentate(sample / "walk-08.mp4", folder / "said", run=tuned.best).lines
    before = lpc.status(stored).sources
    lpc.remove(stored, before[0].path)
    assert lpc.status(stored).sources == before[1:]
    assert not any(b"testing-secret" in file.read_bytes() for file in folder.files(recursive=True))


@pytest.mark.parametrize("size", [0, 100, 12 * 2**20])
def test_a_write_arrives_whole_or_raises(bucket, size):
    data = random.Random(size).randbytes(size)
    file = Location.of(f"{bucket}/whole.gz")
    file.write_bytes(data)
    assert file.read_bytes() == data
    with pytest.raises(OSError, match="NO_SUCH_BUCKET"):
        Location.of("s3://absent/refused").write_bytes(data)


@pytest.mark.parametrize(("size", "parts"), [(100, ""), (12 * 2**20, "2")])
def test_a_large_copy_is_in_parts_and_any_keeps_its_type(folder, size, parts, monkeypatch):
    for limit in ("LARGEST_COPY_BYTES", "COPY_PART_BYTES"):
        monkeypatch.setattr(s3, limit, 8 * 2**20)
    client, data = boto3.client("s3"), random.Random(size).randbytes(size)
    client.put_object(**s3.bucket_and_key((folder / "a").path), Body=data, ContentType="text/csv")
    for name, kind in (("b", "text/csv"), ("b.mp4", "video/mp4")):
        (folder / "a").copy_to(folder / name)
        head = client.head_object(**s3.bucket_and_key((folder / name).path))
        assert (head["ContentType"], head["ETag"].strip('"').partition("-")[2]) == (kind, parts)
        assert (folder / name).read_bytes() == data
    with pytest.raises(OSError, match="NoSuchBucket"):
        (folder / "a").copy_to(Location.of("s3://absent/refused"))


def test_a_files_companions_are_found_without_guessing_at_folders(proxy, folder):
    for name in ("videos/a.mp4", "Subs/a.srt"):
        (folder / name).write_bytes(b"x")
    proxy.seen.clear()
    (source,) = discover(folder / "videos/a.mp4").sources
    assert source.subtitles == (folder / "Subs/a.srt").uri
    assert not [path for _, path, _ in proxy.seen if "lineups" in path]


def test_a_public_bucket_is_read_with_no_credentials(proxy, sample, tmp_path, monkeypatch):
    client, log = boto3.client("s3"), sample.parent / "simulated-matches/simulated-01.json"
    client.create_bucket(Bucket="public", ACL="public-read")
    client.put_object(Bucket="public", Key="logs/a.json", Body=log.read_bytes(), ACL="public-read")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    forget_settings()
    proxy.signatures.clear()
    for prefix in ("s3://public/logs", "s3://public/logs/", "s3://public/"):
        assert lpc.commentate(prefix, tmp_path).lines["a"] > 0
    assert set(proxy.signatures) == {None}


def test_credentials_that_expire_within_a_video_are_renewed(
    proxy, video, sample, tmp_path, monkeypatch
):
    """The SDK's real renewal: a `credential_process` whose keys are always about to expire."""
    keys, script = tmp_path / "keys", tmp_path / "config"

    def issue(key):
        expiry = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()
        answer = {"Version": 1, "AccessKeyId": key, "SecretAccessKey": "s", "Expiration": expiry}
        keys.write_text(json.dumps(answer))
        proxy.fault = lambda *_: key not in proxy.signatures[-1] and 403

    script.write_text(f"[default]\ncredential_process = cat {keys}")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(script))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setattr("lpc.sources.video.container.READ_SIZE", 30_000)
    forget_settings()
    issue("FIRSTKEY")
    frames = Recording(Source("video", video.uri, video.name), SamplingSettings()).decode()
    first = next(frames)
    issue("SECONDKEY")
    assert [first, *frames] == frames_of(Location.of(sample / "walk-08.mp4"))
    assert "SECONDKEY" in proxy.signatures[-1]


def test_sources_that_are_replaced_while_they_are_read_are_read_again(proxy, folder):
    file, rows = folder / "sources.parquet", [SourceRow(n, n, n, "video") for n in "abc"]
    write_rows(folder / "longer", rows)
    write_rows(file, rows[:1])

    def replace_once(method, path):
        if method == "GET":
            proxy.fault = lambda *_: None
            (folder / "longer").copy_to(file)

    proxy.fault = replace_once
    assert read_rows(file) == rows
