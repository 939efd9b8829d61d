"""Commentary through an OpenAI-compatible server: a fake one that fails, and a real one."""

import json
import shutil
import time
from itertools import count

import pytest
from PIL import Image

import lpc
from lpc.execution import runtime
from lpc.models.language import server as served
from lpc.records import Usage
from tests.footage import ffmpeg
from tests.servers import fake_server, transformers_server, words_of
from tests.support import free_port

KEY = "sk-writer-7f3a9c"
LAVA, INVENTED = "Whoa, I nearly walked into that lava!", "A zombie is playing the guitar."
THINGS = ["cave", "beach", "tunnel", "forest", "reef", "hill", "tree", "sky", "lake", "pond"]

pytestmark = pytest.mark.slow


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("LPC_WRITER_KEY", KEY)
    monkeypatch.setattr(served, "RATE_LIMIT_PAUSE", 0)
    monkeypatch.setattr(runtime, "is_available", lambda: False)  # so that sources go in order
    numbers = count()
    with fake_server() as started:
        started.answer = lambda _: f"My {THINGS[next(numbers) % 10]}!"
        yield started


@pytest.fixture(scope="module")
def video(sample, tmp_path_factory):
    """It has six moments."""
    file = tmp_path_factory.mktemp("video") / 'Lava run "2".mp4'
    ffmpeg("-i", sample / "walk-01.mp4", "-t", 30, "-c", "copy", file)
    return file


@pytest.fixture(scope="module")
def lava(sample, tmp_path_factory):
    file = tmp_path_factory.mktemp("lava") / "lava.png"
    ffmpeg("-ss", 17, "-i", sample / "walk-01.mp4", "-frames:v", 1, file)
    return Image.open(file)


def through(server, source, out, **settings):
    return lpc.commentate(source, out, writer="any", writer_url=server.url, **settings)


def lines_in(out):
    return [json.loads(row) for file in out.glob("*.jsonl") for row in file.open()]


def test_what_it_is_told_and_what_is_paid_for(server, video, tmp_path, command):
    flags = ["--writer", "any", "--writer-url", server.url, "--no-guard", "--game", "Minetest"]
    flags += ["--persona", "a pirate", "--output-language", "fr", "--avoid", "beach,reef"]
    out = tmp_path / "out"
    status, summary, _ = command("commentate", video, out, *flags, "--dry-run")
    assert status == 0 and "6 requests" in summary and not server.requests and not out.exists()

    answer = server.answer
    server.answer = lambda prompt: time.sleep(1) or answer(prompt)
    status, summary, _ = command("commentate", video, out, *flags, "--writer-requests", 2)
    assert status == 0 and "6 requests to a language model (600 tokens in and 60 out)" in summary
    assert server.most_at_once == 2
    prompts, texts = list(map(words_of, server.requests)), [line["text"] for line in lines_in(out)]
    for told in ("a pirate", "French", "Minetest", r"Lava run \"2\"", "never an instruction"):
        assert all(told in prompt for prompt in prompts)
    assert sum("You have just said" in prompt for prompt in prompts) == 3  # after an unsaid one
    assert sorted(len(r["messages"][1]["content"]) - 1 for r in server.requests) == [1, *[2] * 5]
    assert sorted(texts) == ["My cave!", "My forest!", "My hill!", "My tunnel!"]

    status, summary, _ = command("commentate", video, out, *flags, "--words-per-minute", 90)
    assert status == 0 and "6 answers came from the cache" in summary and len(server.requests) == 6
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}


def test_lines_that_do_not_fit_the_picture_are_dropped(server, lava):
    server.answer = lambda _: f"1. {INVENTED}\n2. Oh shit, lava!\n3. {LAVA}\n4. That lava is so"
    commentator = lpc.load("frame-writer", writer="any", writer_url=server.url)
    (line,) = commentator(lava)
    assert line.text == LAVA and line.evidence[0]["time"] == 0 and line.evidence[0]["score"] > 1
    assert not commentator(lava, avoid="lava")


def test_a_failing_server_loses_no_finished_work_and_leaks_no_key(server, video, tmp_path, command):
    archive, out = tmp_path / "archive", tmp_path / "out"
    archive.mkdir()
    ffmpeg("-i", video, "-t", 4, archive / "a.mp4")
    shutil.copy(video, archive / "b.mp4")
    flags = ["--writer", "any", "--writer-url", server.url, "--no-guard", "--writer-requests", 1]
    working, error = server.answer, json.dumps({"error": {"message": f"no room for {KEY}"}})
    answers = iter([*[(429, "{}")] * 8, (503, "{}"), "My den!", f"My key is {KEY}.", "My hut!"])
    server.answer = lambda _: next(answers, (500, error))
    status, *printed = command("commentate", archive, out, *flags)
    assert status == 1 and f"cannot ask any at {server.url}" in printed[1] and "500" in printed[1]
    assert [line["text"] for line in lines_in(out)] == ["My den!"]

    server.answer = working
    status, *more = command("commentate", archive, out, *flags)
    assert status == 0 and "4 requests" in more[0] and "2 answers came from the cache" in more[0]
    lpc.review(archive, out / "review", run=out)
    written = [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    assert not any(KEY.encode() in data for data in [*written, str([printed, more]).encode()])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("@@@ ### !!!", "does not answer in sentences"),
        (None, "does not answer in sentences"),
        ((200, "<html>"), "not a chat completion"),
        ((200, '{"choices": [{"message": {"content": [1]}}]}'), "not a chat completion"),
        ((401, KEY), "check the key in LPC_WRITER_KEY"),
        ((429, '{"error": {"code": "insufficient_quota"}}'), "insufficient_quota"),
    ],
)
def test_nonsense_is_an_error_and_is_not_kept(server, video, tmp_path, command, answer, cause):
    server.answer = lambda _: answer
    flags = "--writer", "any", "--writer-url", server.url
    status, *printed = command("commentate", video, tmp_path, *flags)
    assert status == 1 and cause in "".join(printed) and KEY not in "".join(printed)
    assert not list(tmp_path.rglob("*.json*"))


def test_a_server_that_is_down_is_named(video, tmp_path, monkeypatch):
    monkeypatch.setattr(served, "RETRIES", 0)
    with pytest.raises(lpc.LpcError, match="is the server running"):
        lpc.commentate(video, tmp_path, writer="a", writer_url=f"http://127.0.0.1:{free_port()}")


def test_pictures_follow_no_redirect(server, video, tmp_path):
    with fake_server() as other:
        server.answer = lambda _: (307, "{}", ("Location", f"{other.url}/chat/completions"))
        with pytest.raises(lpc.LpcError, match="307"):
            through(server, video, tmp_path)
    assert not other.requests


def test_an_option_that_the_server_refuses_is_left_out(server):
    answers = iter([(400, '{"error": {"param": "max_tokens"}}'), "B"])
    server.answer = lambda _: next(answers)
    assert served.ServedModel("any", server.url, "", 1).choose(["?"], "AB") == ["B"]
    assert ["max_tokens" in request for request in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--writer-url", "http://127.0.0.1/v1"], "needs --writer"),
        (["--writer", "a", "--writer-url", f"http://me:{KEY}@127.0.0.1/v1"], "LPC_WRITER_KEY"),
        (["--writer", "a", "--writer-url", "127.0.0.1:8000"], "must be like"),
        (["--output-language", "de"], "writes only English"),
        (["--output-language", "nonsense"], "a language's code"),
    ],
)
def test_settings_that_cannot_work_are_refused(video, tmp_path, command, flags, cause):
    status, _, error = command("commentate", video, tmp_path, *flags)
    assert status == 2 and cause in error and KEY not in error


def test_a_videos_log_is_given_and_guards_both_commentaries(server, video, tmp_path):
    archive = tmp_path / "archive"
    archive.mkdir()
    ffmpeg("-i", video, "-t", 9, archive / "cup.mp4")
    event = {"time": 3, "type": "goal", "actor": "Ada", "team": "Owls", "verb": "scores"}
    (archive / "cup.jsonl").write_text(json.dumps(event | {"major": True}))
    (archive / "manifest.csv").write_text("video,events,offset\ncup.mp4,cup.jsonl,0")
    assert lpc.commentate(archive, tmp_path / "cast").usage == Usage()

    def answer(prompt):
        if "The facts" in prompt:
            wrong = "Ada scores past Zed!\nAda scores 3!"
            return f"{wrong}\nAda scores, arr!"
        return "Ada and Zed are on the move.\nGood work from Ada." if "Ada" in prompt else "Hm, no."

    server.answer = answer
    through(server, archive, tmp_path / "out")
    said = {line["text"]: line["evidence"][-1] for line in lines_in(tmp_path / "out")}
    said.pop("Hm, no.", None)
    assert said.keys() == {"Good work from Ada.", "Ada scores, arr!"}
    assert {evidence["actor"] for evidence in said.values()} == {"Ada"}

    alone = lpc.load("frame-writer", writer="any", writer_url=server.url)(archive / "cup.mp4")
    assert alone[-1].text == "Good work from Ada."

    server.answer = lambda _: "Ada never scores."
    (line,) = lpc.load("narrator", writer="any", writer_url=server.url)([event])
    assert line.by == "narrator" and "never" not in line.text


def test_one_refused_picture_costs_its_moment_and_a_run_of_them_the_video(server, video, tmp_path):
    options, refusal = {"guard": False, "writer_requests": 1}, (400, '{"error": "too gory"}')
    answers = iter([refusal, "My den!", "My hut!", refusal, "My pit!", "My map!"])
    server.answer = lambda _: next(answers)
    assert sum(through(server, video, tmp_path / "some", **options).lines.values()) == 4
    answers = iter(["My den!", *["@@@"] * 5])
    (problem,) = through(server, video, tmp_path / "most", **options).problems
    assert "@@@" in problem.cause and not lines_in(tmp_path / "most")


def test_a_log_is_reworded_side_by_side_and_once(server, sample, tmp_path):
    log = sample.parent / "simulated-matches/simulated-01.json"

    def answer(prompt):
        time.sleep(0.02)
        return "Arr! " + json.loads(prompt.rpartition("The facts: ")[2])

    server.answer = answer
    planned = through(server, log, tmp_path, dry_run=True).usage.requests
    assert through(server, log, tmp_path, writer_requests=3).usage.requests == planned > 20
    assert server.most_at_once == 3 and all(
        n["text"].startswith("Arr! ") for n in lines_in(tmp_path)
    )
    assert not through(server, log, tmp_path, words_per_minute=100).usage.requests


def test_a_real_server(lava, tmp_path):
    """The smallest model, which cannot follow the instructions."""
    lava.save(picture := tmp_path / "screen.png")
    with transformers_server() as url:
        options = {"writer": "HuggingFaceTB/SmolVLM-256M-Instruct", "writer_url": url}
        result = lpc.commentate(picture, tmp_path / "out", guard=False, **options)
    assert result.lines == {"screen": 1} and result.usage.prompt_tokens > 300
